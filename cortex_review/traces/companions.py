"""The card, licence and prompts in a release folder, which are copied into the dataset's bundles."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import yaml

from cortex_review.common.decoding import open_file, text_of
from cortex_review.common.errors import UserError
from cortex_review.common.text import storable
from cortex_review.traces.models import Companion, Dataset

COUNT_LIMIT, SIZE_LIMIT = 100, 500_000
_BYTE_LIMIT = 20 << 20
CARD = "README.md"
_PATH = re.compile(
    r"README\.md|LICEN[CS]E(\.txt|\.md)?|prompts/(\w[\w-]{0,60}/)?\w[\w.-]{0,60}\.(md|txt)", re.I | re.A
)
# Each file's text, by its path in the release.
Companions = dict[str, str]


def read_companions(folders: Iterable[Path]) -> Companions:
    found = {}
    for folder in folders:
        for file in sorted([*folder.iterdir(), *folder.glob("prompts/*"), *folder.glob("prompts/*/*")]):
            if _PATH.fullmatch(name := file.relative_to(folder).as_posix()) and file.is_file():
                with open_file(file, name) as opened:
                    found[name] = text_of(opened, name, _BYTE_LIMIT)
    return checked_companions(found)


def checked_companions(given: Mapping[str, str]) -> Companions:
    kept = {path: storable(text) for path, text in given.items() if _PATH.fullmatch(path)}
    if len(kept) > COUNT_LIMIT:
        raise UserError(f"A release may have {COUNT_LIMIT} prompts and other files beside its records.")
    for path, text in kept.items():
        if len(text) > SIZE_LIMIT:
            raise UserError(f"{path} is longer than {SIZE_LIMIT:,} characters.")
    return kept


def keep_companions(dataset: Dataset, companions: Mapping[str, str]) -> None:
    for path, text in companions.items():
        Companion.objects.update_or_create(dataset=dataset, path=path, defaults={"text": text})


def companions_of(dataset: Dataset) -> Companions:
    return dict(sorted(dataset.companions.values_list("path", "text")))


def stated_licence(companions: Mapping[str, str]) -> str:
    """The `license` in the front matter of a Hugging Face dataset card."""
    card = next((text for path, text in companions.items() if path.lower() == CARD.lower()), "")
    front = re.match(r"\s*---[ \t]*\r?\n(.*?)\n---", card, re.S)
    try:
        stated = yaml.load(front[1], yaml.BaseLoader)["license"] if front else ""
    except (yaml.YAMLError, RecursionError, KeyError, TypeError):
        return ""
    stated = stated[0] if isinstance(stated, list) and stated else stated
    return storable(stated)[:100] if isinstance(stated, str) else ""

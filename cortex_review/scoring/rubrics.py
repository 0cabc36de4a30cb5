"""Stores and finds rubrics: the built-in one, and those made from a release's prompts or a file."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any

from django.db import IntegrityError, transaction

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import listed, name_fault
from cortex_review.formats.prompts import guess_placeholders
from cortex_review.formats.rubrics import FIELDS, Rules
from cortex_review.scoring.models import Rubric
from cortex_review.traces.companions import companions_of
from cortex_review.traces.models import Dataset
from cortex_review.traces.selectors import find_dataset

BUILT_IN = "stagewise"
DATA = files("cortex_review.scoring") / "data"


def built_in_content() -> dict[str, Any]:
    return tomllib.loads((DATA / f"{BUILT_IN}.toml").read_text(encoding="utf-8"))


def add_rubric(name: str, content: Mapping[str, Any], by: User | None = None) -> Rubric:
    """Adds the next version, unless the latest one already has this content."""
    if fault := name_fault(name) or ("holds an @" if "@" in name else None):
        raise UserError(f"The rubric's name {fault}.")
    rules = Rules.of(content)
    rules.check()
    ensure_built_in_rubric()
    versions = list(Rubric.objects.filter(name=name).order_by("version"))
    if versions and versions[-1].rules == rules:
        return versions[-1]
    try:
        with transaction.atomic():
            rubric = Rubric.objects.create(
                name=name, version=len(versions) + 1, content=asdict(rules), created_by=by
            )
            log_event(by, "rubric_added", str(rubric))
    except IntegrityError:
        raise Conflict(f"Someone else has just added a version of {name}. Try again.") from None
    return rubric


def ensure_built_in_rubric() -> None:
    if not Rubric.objects.filter(name=BUILT_IN).exists():
        content = asdict(Rules.of(built_in_content()))
        Rubric.objects.get_or_create(name=BUILT_IN, version=1, defaults={"content": content})


def find_rubric(label: str) -> Rubric:
    """NAME@VERSION, or NAME for its latest."""
    ensure_built_in_rubric()
    rubrics = list(Rubric.objects.order_by("name", "-version"))
    if found := next((one for one in rubrics if label in (one.name, str(one))), None):
        return found
    raise UserError(f"There is no rubric {label}. There are: {listed([str(one) for one in rubrics])}.")


def release_prompts(dataset: Dataset, kind: str) -> dict[str, str]:
    """The `prompts/KIND/TYPE.md` files that were imported with a dataset, by task type."""
    paths = {PurePosixPath(path.lower()): text for path, text in companions_of(dataset).items()}
    return {path.stem: text for path, text in paths.items() if path.parent == PurePosixPath("prompts", kind)}


def draft_rubric(prompts: Mapping[str, str]) -> dict[str, Any]:
    """A rubric for prompts written elsewhere, with the built-in criteria, scale and thresholds."""
    placeholders = guess_placeholders(prompts.values(), FIELDS)
    return built_in_content() | {"levels": "", "prompts": dict(prompts), "placeholders": placeholders}


def parse_rubric(text: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text)) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as fault:
        raise UserError(f"{name} is not a rubric in TOML or JSON: {fault}.") from None


def release_draft(dataset: str) -> dict[str, Any]:
    if not (prompts := release_prompts(find_dataset(dataset), "scoring")):
        raise UserError(f"No prompts/scoring files came with {dataset}. Import its whole release folder.")
    return draft_rubric(prompts)

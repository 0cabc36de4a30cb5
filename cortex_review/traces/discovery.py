"""Finds the record files in the folders, ZIPs and files that an import was given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from cortex_review.common import filetypes
from cortex_review.common.archives import unzip
from cortex_review.common.errors import UserError
from cortex_review.common.jsonstream import AS_JSON
from cortex_review.common.storage import scratch_folder

_SUFFIXES = (".json", ".jsonl", ".ndjson")
ARCHIVE, CREDITS = ".tar.zst", ".tsv"
_COLUMNAR = (".parquet", ".arrow")
_PACKED = (".zip", ".tar", ".tgz", ".tar.gz", ".7z", ".rar", ".bz2", ".xz", ".zst")
# What Hugging Face's `datasets` writes beside its Arrow and Parquet files.
_BOOKKEEPING = ("state.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json")
_LOOKED_AT = 20_000


@dataclass
class Release:
    """`extras` are archives of pictures and tables of credits that were named beside the records."""

    files: list[Path] = field(default_factory=list)
    extras: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    unzipped: bool = False


def _is_medrcube(file: Path) -> bool:
    with file.open("rb") as opened:
        return b"gt_answer" in opened.read(1 << 16).replace(b"\0", b"")


def _named_as_records(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(_SUFFIXES) and not name.startswith(".")


def _records_in(folder: Path, name: str) -> list[Path]:
    """MedRCube's test.json files, or else the record files in its `data` folder, or else its own."""
    own = folder / "data" if (folder / "data").is_dir() else folder
    parts = sorted(one for one in folder.glob("*/test.json*") if not one.parent.name.startswith("."))
    found = [one for one in parts if one.name == "test.json" and one.is_file() and _is_medrcube(one)]
    listed = sorted(own.iterdir())
    records = [one for one in listed if _named_as_records(one.name) and not one.is_dir()]
    if records and not found and any(one.name.lower().endswith(_COLUMNAR) for one in _below(folder)):
        records = [one for one in records if one.name not in _BOOKKEEPING]
    # If one file is unfinished, an import of the others would be mistaken for the whole release.
    for file in (*(parts if found or not records else ()), *(() if found else records), *_partial(listed)):
        if fault := filetypes.download_fault(file):
            raise UserError(f"In {name}, {file.relative_to(folder)} {fault}")
    if any(folder.glob(".cache/huggingface/download/**/*.incomplete")):
        raise UserError(
            f"{name} {filetypes.UNFINISHED} Its .cache/huggingface folder holds an .incomplete file."
        )
    if not (found or records):
        raise UserError(_why_no_records(folder, name))
    return found or records


def _partial(files: list[Path]) -> list[Path]:
    """Unfinished downloads that may belong to the release. A browser names its file only at the end."""
    return [
        one
        for one in files
        if one.name.lower().endswith(filetypes.PARTIAL_SUFFIXES)
        and not one.name.startswith(".")
        and (_named_as_records(one.stem) or one.stem.endswith((ARCHIVE, *_COLUMNAR)) or "." not in one.stem)
    ]


def _below(folder: Path) -> list[Path]:
    """The folder's contents, shallowest first, up to a limit."""
    levels = (folder.glob("/".join(["[!.]*"] * depth)) for depth in range(1, 5))
    return sorted(islice(chain.from_iterable(levels), _LOOKED_AT), key=lambda one: (len(one.parts), one))


def _why_no_records(folder: Path, name: str) -> str:
    below = _below(folder)
    records = [one for one in below if _named_as_records(one.name) and one.name not in _BOOKKEEPING]
    # A folder that is laid out as a release comes first, since other JSON may be a model's results.
    releases = [
        one.parent.parent
        for one in records
        if one.parent.name == "data" or (one.name == "test.json" and one.parent.parent != folder)
    ]
    if records:
        inner = (releases[0] if releases else records[0].parent).relative_to(folder)
        return f"{name} holds no record file itself, but its folder {inner} does. Give that folder."
    for suffixes in (_COLUMNAR, _PACKED, (".xlsx", ".xls", ".ods")):
        for file in (one for one in below if one.name.lower().endswith(suffixes)):
            if fault := filetypes.download_fault(file) or filetypes.text_fault(
                filetypes.head_of(file), file.name, AS_JSON
            ):
                return f"{name} holds no records as JSON. Its {file.relative_to(folder)} {fault}"
    return f"{name} holds no .json or .jsonl file."


@contextmanager
def opened_release(paths: list[str], uploaded: bool = False) -> Iterator[Release]:
    """The path of an upload means nothing to the user, so only its name is given in a refusal."""
    release, files = Release(), dict[Path, Path]()
    with TemporaryDirectory(dir=scratch_folder()) as scratch:
        for number, path in enumerate(map(Path, paths)):
            name = path.name if uploaded else str(path)
            if fault := filetypes.download_fault(path):
                raise UserError(f"{name} {fault}")
            if not path.exists():
                raise UserError(f"There is no file or folder {path}.")
            if (
                (kind := filetypes.type_of(filetypes.head_of(path)))
                and kind.extension == "zip"
                and not kind.gzipped
            ):
                (folder := Path(scratch, str(number))).mkdir()
                path, release.unzipped = unzip(path, folder), True
                # The upload dialog sends a folder as a ZIP, which the user never saw.
                name = name if path == folder else path.name
            if path.is_dir():
                release.folders.append(path)
                found = _records_in(path, name)
            elif path.name.lower().endswith((ARCHIVE, CREDITS)):
                release.extras.append(path)
                continue
            else:
                found = [path]
            for file in found:
                files.setdefault(file.resolve(), file)
        if not files:
            raise UserError(
                f"{release.extras[0].name} is taken for pictures or their credits. Give the records too, "
                "as JSON or JSON Lines. If they are inside it, unpack it first."
            )
        release.files = list(files.values())
        yield release

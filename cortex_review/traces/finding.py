"""What the paths given to an import stand for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from cortex_review.core.archives import unzip
from cortex_review.core.errors import UserError
from cortex_review.store.files import scratch_folder

_SUFFIXES = (".json", ".jsonl", ".ndjson")
ARCHIVE, CREDITS = ".tar.zst", ".tsv"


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


def _records_in(folder: Path) -> list[Path]:
    """MedRCube's test.json files, or else the record files in its `data` folder, or else its own."""
    if parts := sorted(file for file in folder.glob("*/test.json") if file.is_file() and _is_medrcube(file)):
        return parts
    folder = folder / "data" if (folder / "data").is_dir() else folder
    found = sorted(
        file
        for file in folder.iterdir()
        if file.name.lower().removesuffix(".gz").endswith(_SUFFIXES) and not file.name.startswith(".")
    )
    if not found:
        raise UserError(f"{folder} holds no .json or .jsonl file.")
    return found


@contextmanager
def opened_release(paths: list[str]) -> Iterator[Release]:
    release, files = Release(), dict[Path, Path]()
    with TemporaryDirectory(dir=scratch_folder()) as scratch:
        for number, path in enumerate(map(Path, paths)):
            if not path.exists():
                raise UserError(f"There is no file or folder {path}.")
            if path.is_file() and path.suffix.lower() == ".zip":
                (folder := Path(scratch, str(number))).mkdir()
                archive, path, release.unzipped = path, unzip(path, folder), True
            if path.is_dir():
                release.folders.append(path)
                try:
                    found = _records_in(path)
                except UserError:
                    if path.is_relative_to(scratch):
                        raise UserError(f"{archive.name} holds no .json or .jsonl file.") from None
                    raise
            elif path.name.lower().endswith((ARCHIVE, CREDITS)):
                release.extras.append(path)
                continue
            else:
                found = [path]
            for file in found:
                files.setdefault(file.resolve(), file)
        if not files:
            raise UserError("Give the records too: pictures and credits are imported with them.")
        release.files = list(files.values())
        yield release

"""Finding the pictures that records name, in the release's folder or its archive, and their credits."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from cortex_review.common.archives import inside, tar_members
from cortex_review.common.decoding import SIZE_LIMIT, open_file, text_of
from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import PARTIAL_SUFFIXES, download_fault
from cortex_review.common.text import storable
from cortex_review.formats.trace import Figure
from cortex_review.scans.image_sets import Picture, keep_picture
from cortex_review.traces.discovery import ARCHIVE, CREDITS

_OUTSIDE = "Its path leads outside the dataset's folder."
_LINKED = f"{_OUTSIDE} If it is a link into Hugging Face's cache, download with --local-dir."
_RESTRICTED = "It is restricted, so the release leaves it out. Once an admin has it, they can import again."
_ABSENT = "Its file was not in the release. Once an admin has it, they can import again."


class PictureFinder:
    """Collects the pictures that an import's records name, and then fetches them all."""

    def __init__(self, extras: Sequence[Path] = ()) -> None:
        self.extras = extras
        self.by_file: dict[Path, dict[tuple[str, str], tuple[str, Figure]]] = defaultdict(dict)
        self.scans: dict[str, dict[str, Picture]] = {}

    def add(self, file: Path, scan: str, source_id: str, figures: Sequence[Figure]) -> None:
        self.scans.setdefault(scan, {})
        self.by_file[file].update({(scan, one.path): (source_id, one) for one in figures})

    def fetch(self, report: Callable[[float], None]) -> dict[str, dict[str, Picture]]:
        """Stores the pictures, and returns them by scan name and then by path."""
        total, done = sum(map(len, self.by_file.values())), 0
        for file, wanted in self.by_file.items():
            folder = file.absolute().parent
            root = folder.parent if folder.name == "data" else folder
            found: dict[str, Picture] = {}
            for _, path in wanted:
                if path not in found and (picture := _on_disk([folder, root], root, path)):
                    found[path] = picture
                report((done := done + 1) / total)
            for archive in self._beside(folder, root, f"*{ARCHIVE}", ARCHIVE):
                found |= dict(_in_archive(archive, {path for _, path in wanted} - found.keys()))
            credits = _Credits(self._beside(folder, root, "ATTRIBUTION.tsv", CREDITS))
            for (scan, path), (source_id, figure) in wanted.items():
                picture = found.get(path) or {"cause": _RESTRICTED if figure.restricted else _ABSENT}
                if (other := self.scans[scan].get(path)) and other.get("file") != picture.get("file"):
                    raise UserError(
                        f"{storable(str(Path(*file.parts[-2:])))} and an earlier file name different "
                        f"pictures as {scan}. Import them as two datasets, or change one's 'dataset' field."
                    )
                self.scans[scan][path] = picture | {"credit": credits.of(path, source_id)}
        return self.scans

    def _beside(self, folder: Path, root: Path, pattern: str, suffix: str) -> list[Path]:
        places = (folder, root, root / "metadata")
        near = {one for place in places for one in place.glob(pattern) if _within(one, root)}
        return [*(one for one in self.extras if one.name.lower().endswith(suffix)), *sorted(near)]


def _within(path: Path, root: Path) -> bool:
    return path.resolve().is_relative_to(root.resolve())


def _on_disk(folders: Sequence[Path], root: Path, path: str) -> Picture | None:
    if not path:
        return {"cause": "This item has no picture."}
    if not (relative := inside(path)):
        return {"cause": _OUTSIDE}
    try:
        file = next((folder / relative for folder in folders if (folder / relative).is_file()), None)
        if file and not _within(file, root):
            return {"cause": _LINKED}
        if fault := _unfinished([file] if file else [folder / relative for folder in folders]):
            return {"cause": f"Its file {fault}"}
        opened = file.open("rb") if file else None
    except OSError as fault:
        return {"cause": f"Its file cannot be read: {fault.strerror}."}
    if not opened:
        return None
    with opened:
        return keep_picture(opened)


def _unfinished(places: Sequence[Path]) -> str | None:
    named = (one.with_name(one.name + suffix) for one in places for suffix in ("", *PARTIAL_SUFFIXES))
    return next(filter(None, map(download_fault, places[:1] if places[0].is_file() else named)), None)


def _in_archive(archive: Path, paths: set[str]) -> Iterator[tuple[str, Picture]]:
    """An archive may wrap its files in a folder, or start inside `images`."""
    wanted = {str(inside(path)): path for path in paths}
    seen: set[str] = set()
    for member, content in tar_members(archive) if paths else ():
        names = (str(member), "/".join(member.parts[1:]), f"images/{member}")
        if path := next((wanted[name] for name in names if name in wanted), None):
            twice = {"cause": f"{archive.name} holds two files that could be this picture."}
            yield path, twice if path in seen else keep_picture(content)
            seen.add(path)


class _Credits:
    """The table's columns are unknown, so a row belongs to the picture or case that any cell names."""

    def __init__(self, tables: Sequence[Path]) -> None:
        self.rows: dict[str, list[list[list[str]]]] = defaultdict(list)
        for table in tables:
            with open_file(table, table.name) as file:
                text = text_of(file, table.name, SIZE_LIMIT)
            # A spreadsheet may have saved it again with another delimiter.
            delimiter = "\t" if "\t" in text else max(",;", key=text.count)
            lines = csv.reader(io.StringIO(text), delimiter=delimiter)
            try:
                header, *rows = [cells for cells in lines if sum(map(bool, cells)) > 1] or [[]]
            except csv.Error as fault:
                raise UserError(f"{table.name}, line {lines.line_num}: {fault}.") from None
            for cells in rows:
                pairs = [[name.strip(), cell.strip()] for name, cell in zip(header, cells, strict=False)]
                for cell in {str(inside(cell.strip())) for cell in cells}:
                    self.rows[cell].append([pair for pair in pairs if pair[1]])

    def of(self, path: str, source_id: str) -> list[list[str]]:
        """A picture's credit. If several rows match, it holds only what they all say."""
        own = self.rows.get(str(inside(path))) if inside(path) else None
        name = path.rpartition("/")[2]
        of_case = self.rows.get(source_id, [])
        rows = own or [row for row in of_case if any(value == name for _, value in row)] or of_case
        shared = [pair for row in rows[:1] for pair in row if all(pair in other for other in rows)]
        return [pair for pair in shared if pair[1] != path]

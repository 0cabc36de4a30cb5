"""A ZIP that is written without seeking, so that a file and a pipe get the same bytes."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

_PIECE = 4 << 20


class Archive:
    def __init__(self, time: datetime | None) -> None:
        """With no `time` it is compressed three times as fast, since only undated files take a level."""
        self.pending: list[bytes] = []
        self.digests: dict[str, str] = {}
        self.time = time
        self.zip = zipfile.ZipFile(self, "w", zipfile.ZIP_DEFLATED, compresslevel=1)  # type: ignore[call-overload]

    def write(self, data: bytes) -> int:
        self.pending.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """ZipFile needs it, and there is nothing to do."""

    def add(self, path: str, content: Iterable[bytes] | str) -> Iterator[bytes]:
        entry, digest = self._entry(path), hashlib.sha256()
        with (
            self.zip.open(entry, "w", force_zip64=not isinstance(content, str)) as file,
            ThreadPoolExecutor(1) as compressor,
        ):

            def compress(piece: bytes) -> list[bytes]:
                digest.update(piece)
                file.write(piece)
                return self._drain()

            # One piece is compressed while the next is read from the database.
            last = compressor.submit(self._drain)
            for piece in _pieces([content.encode()] if isinstance(content, str) else content):
                done, last = last, compressor.submit(compress, piece)
                yield from done.result()
            yield from last.result()
        self.zip.getinfo(path).external_attr = 0o100644 << 16
        self.digests[path] = digest.hexdigest()

    def finish(self) -> Iterator[bytes]:
        """Adds the checksums of every file."""
        yield from self.add("SHA256SUMS", "".join(f"{own}  {path}\n" for path, own in self.digests.items()))
        self.zip.close()
        yield from self._drain()

    def _entry(self, path: str) -> zipfile.ZipInfo | str:
        if not self.time:
            return path
        entry = zipfile.ZipInfo(path, self.time.timetuple()[:6])
        entry.compress_type = zipfile.ZIP_DEFLATED
        return entry

    def _drain(self) -> list[bytes]:
        written, self.pending = self.pending, []
        return written


def _pieces(parts: Iterable[bytes]) -> Iterator[bytes]:
    held, size = [], 0
    for part in parts:
        held.append(part)
        if (size := size + len(part)) >= _PIECE:
            yield b"".join(held)
            held, size = [], 0
    yield b"".join(held)

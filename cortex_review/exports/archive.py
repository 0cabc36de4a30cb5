"""A ZIP that is written without seeking, so that a file and a pipe get the same bytes."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime


class Archive:
    def __init__(self, time: datetime) -> None:
        self.pending: list[bytes] = []
        self.digests: dict[str, str] = {}
        self.time = time.timetuple()[:6]
        self.zip = zipfile.ZipFile(self, "w")  # type: ignore[call-overload]

    def write(self, data: bytes) -> int:
        self.pending.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """ZipFile needs it, and there is nothing to do."""

    def add(self, path: str, content: Iterable[bytes] | str) -> Iterator[bytes]:
        entry, digest = zipfile.ZipInfo(path, self.time), hashlib.sha256()
        entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
        with self.zip.open(entry, "w", force_zip64=not isinstance(content, str)) as file:
            for part in [content.encode()] if isinstance(content, str) else content:
                digest.update(part)
                file.write(part)
                yield from self._drain()
        self.digests[path] = digest.hexdigest()

    def finish(self) -> Iterator[bytes]:
        """Adds the checksums of every file."""
        yield from self.add("SHA256SUMS", "".join(f"{own}  {path}\n" for path, own in self.digests.items()))
        self.zip.close()
        yield from self._drain()

    def _drain(self) -> list[bytes]:
        written, self.pending = self.pending, []
        return written

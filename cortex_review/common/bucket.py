"""A file or folder in an S3-compatible store, with the methods of Path that the app uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from django.core.files.storage import storages

from cortex_review.common.errors import Unavailable


@contextmanager
def _storage(name: str) -> Iterator[Any]:
    # They are imported here so that an installation with no bucket never waits for them to load.
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield storages["bucket"]
    except ClientError as fault:
        code = fault.response.get("Error", {}).get("Code")
        if code in ("404", "NoSuchKey"):
            raise FileNotFoundError(name) from None
        raise Unavailable(f"The S3 store refused a request: {code}.") from None
    except (BotoCoreError, Boto3Error) as fault:
        raise Unavailable(f"The S3 store cannot be used: {type(fault).__name__}.") from None


@dataclass(frozen=True)
class BucketPath:
    key: str

    def __truediv__(self, name: str) -> "BucketPath":
        return BucketPath(f"{self.key}/{name}")

    def is_file(self) -> bool:
        with _storage(self.key) as storage:
            return bool(storage.exists(self.key))

    def size(self) -> int:
        with _storage(self.key) as storage:
            return int(storage.size(self.key))

    def open(self, mode: str = "rb") -> IO[bytes]:
        """Returns a stream. The storage's own `open` would fetch all of a large file before giving any."""
        with _storage(self.key) as storage:
            body: IO[bytes] = self._object(storage).get()["Body"]
            return body

    def read_bytes(self) -> bytes:
        with _storage(self.key) as storage:
            return bytes(self._object(storage).get()["Body"].read())

    def download(self, file: IO[bytes]) -> None:
        with _storage(self.key) as storage:
            self._object(storage).download_fileobj(file)

    def upload(self, file: IO[bytes]) -> None:
        """The file becomes visible only when the upload is complete."""
        with _storage(self.key) as storage:
            storage.save(self.key, file)

    def files(self) -> list[str]:
        """Every file under it, at any depth."""
        with _storage(self.key) as storage:
            prefix = f"{self._object(storage).key}/"
            return [one.key.removeprefix(prefix) for one in storage.bucket.objects.filter(Prefix=prefix)]

    def unlink(self, missing_ok: bool = True) -> None:
        """A missing file is never an error, since a bucket does not say whether it was there."""
        with _storage(self.key) as storage:
            storage.delete(self.key)

    def remove(self) -> None:
        """Deletes the folder and everything under it."""
        with _storage(self.key) as storage:
            storage.bucket.objects.filter(Prefix=f"{self._object(storage).key}/").delete()

    def _object(self, storage: Any) -> Any:
        return storage.bucket.Object(f"{storage.location}/{self.key}".lstrip("/"))

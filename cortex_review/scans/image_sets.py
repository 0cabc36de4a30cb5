"""PNG and JPEG pictures. Each is stored under its digest, and a scan may be a set of them."""

import hashlib
import io
import json
import warnings
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from PIL import Image

from cortex_review.common.filetypes import HEAD, placeholder_fault, type_of
from cortex_review.common.storage import SharedPath, shared_folder, writing
from cortex_review.scans.models import Rendition, Scan

SIZE_LIMIT, PIXEL_LIMIT = 50 << 20, 50_000_000
_ROWS_A_QUERY = 500
# A picture has `file`, `width` and `height`, or else the `cause` of its absence. Either may have a `credit`.
Picture = dict[str, Any]


def picture_path(file: str) -> SharedPath:
    return shared_folder("figures") / file[:2] / file


def keep_picture(source: IO[bytes]) -> Picture:
    """Decodes all of it first, so that a damaged file is never shown in part."""
    data = source.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        return {"cause": f"Its file is larger than {SIZE_LIMIT >> 20} MiB."}
    too_large = {"cause": f"It has more than {PIXEL_LIMIT:,} pixels."}
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as image,
        ):
            if image.width * image.height > PIXEL_LIMIT:
                return too_large
            image.load()
            size, suffix = image.size, "png" if image.format == "PNG" else "jpg"
            if image.mode.startswith("I"):
                data = _in_eight_bits(image)
    except Image.DecompressionBombError:
        return too_large
    except (OSError, SyntaxError, ValueError):
        return {"cause": f"Its file {_fault_of(data[:HEAD])}"}
    file = f"{hashlib.sha256(data).hexdigest()[:32]}.{suffix}"
    if not picture_path(file).is_file():
        with writing(picture_path(file)) as kept:
            kept.write(data)
    return {"file": file, "width": size[0], "height": size[1]}


def _fault_of(head: bytes) -> str:
    if (found := type_of(head)) and found.extension not in ("png", "jpg"):
        return f"is {found.description}, not a PNG or a JPEG."
    return placeholder_fault(head) or "is damaged, or is not a PNG or a JPEG."


def _in_eight_bits(image: Image.Image) -> bytes:
    """A browser keeps only the high byte, which would show 12-bit values as nearly black."""
    values, written = np.asarray(image, np.float32), io.BytesIO()
    stretched = (values - values.min()) * (255 / (np.ptp(values) or 1))
    Image.fromarray(stretched.round().astype(np.uint8)).save(written, "PNG")
    return written.getvalue()


def attach_pictures(found: Mapping[int, Mapping[str, Picture]]) -> None:
    """`found` is keyed by scan id and then by path. A stored picture stays unless another replaces it."""
    ids = sorted(found)
    for start in range(0, len(ids), _ROWS_A_QUERY):
        rows = Scan.objects.select_for_update(no_key=True).filter(pk__in=ids[start : start + _ROWS_A_QUERY])
        renditions = []
        for scan in rows.order_by("pk"):
            held = {one["path"]: one for one in scan.pictures or []}
            for path, picture in found[scan.pk].items():
                earlier = held.get(path, {})
                kept = earlier if "file" in earlier and "file" not in picture else picture
                credit = picture.get("credit") or earlier.get("credit", [])
                held[path] = kept | {"path": path, "credit": credit}
            if list(held.values()) != scan.pictures:
                layout = _set_pictures(scan, list(held.values()))
                if scan.content:
                    renditions.append(Rendition(scan=scan, content=scan.content, layout=layout))
        Rendition.objects.bulk_create(renditions, ignore_conflicts=True)


def _set_pictures(scan: Scan, pictures: list[Picture]) -> dict[str, Any]:
    """Saves them with the status that follows from them, and returns the layout for a rendition."""
    names = ("path", "file", "width", "height")
    layout = {"pictures": [{name: one.get(name) for name in names} for one in pictures]}
    shown = any("file" in one for one in pictures)
    scan.pictures = pictures
    scan.content = hashlib.sha256(json.dumps(layout).encode()).hexdigest()[:16] if shown else ""
    scan.status = Scan.Status.READY if shown else Scan.Status.MISSING
    scan.cause = "" if shown else pictures[0]["cause"] if pictures else "It has no picture."
    scan.save(update_fields=["pictures", "status", "cause", "content"])
    return layout

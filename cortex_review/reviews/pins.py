"""Evidence pins: checking them on the way in, and describing them on the way out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cortex_review.common.errors import UserError
from cortex_review.reviews.models import Pin, StageVerdict
from cortex_review.scans.models import Rendition, Scan

FIGURE = "figure"


def pins_of(verdict: StageVerdict, text: str, pins: Sequence[Mapping[str, Any]], scan: Scan) -> Iterator[Pin]:
    for number, pin in enumerate(pins, 1):
        place = f"Stage '{verdict.stage}', pin {number}"
        rendition = checked_place(pin, scan, place)
        if not pin["start"] <= pin["end"] <= len(text):
            raise UserError(f"{place}: start and end must lie in the text, which has {len(text)} characters.")
        kept = ("start", "end", "kind", "points", "plane", "center", "width")
        yield Pin(verdict=verdict, rendition=rendition, **{name: pin[name] for name in kept})


def checked_place(pin: Mapping[str, Any], scan: Scan, place: str) -> Rendition:
    """The version of a scan that it was placed on. `place` names the pin in a message."""
    rendition = Rendition.objects.filter(
        scan=pin["scan_id"], content=pin["content"], scan__examination=scan.examination
    ).first()
    if rendition is None:
        raise UserError(f"{place}: its scan and content do not belong to this trace's examination.")
    if len(pin["points"]) != (1 if pin["kind"] == Pin.Kind.POINT else 2):
        raise UserError(f"{place}: a point has one position, and a length or a region has two.")
    if fault := _place_fault(pin, rendition):
        raise UserError(f"{place}: {fault}.")
    return rendition


def _place_fault(pin: Mapping[str, Any], rendition: Rendition) -> str | None:
    """On a picture, a point is x and y in pixels, and then the picture's number."""
    pictures, (x, y, number) = rendition.pictures, pin["points"][0]
    if (pictures is not None) != (pin["plane"] == FIGURE):
        return f"the plane is '{FIGURE}' on a picture, and only there"
    if pictures is None:
        inside = all(rendition.geometry.contains(point) for point in pin["points"])
        return None if inside else "it lies outside the scan"
    if pin["kind"] != Pin.Kind.POINT:
        return "a picture has no known scale, so it takes only points"
    picture = pictures[int(number)] if number in range(len(pictures)) else {}
    if not picture.get("file") or not (-0.5 <= x <= picture["width"] and -0.5 <= y <= picture["height"]):
        return "it is not on one of the pictures"
    return None


def describe_pin(pin: Pin, text: str) -> dict[str, Any]:
    return {"phrase": text[pin.start : pin.end], "start": pin.start, "end": pin.end, **describe_place(pin)}


def describe_place(pin: Pin) -> dict[str, Any]:
    """A region is the circle about its first point that passes through its second."""
    pictures = pin.rendition.pictures
    size = round(math.dist(pin.points[0], pin.points[-1]), 2)
    described = {
        "scan": pin.rendition.scan.name,
        "scan_content": pin.rendition.content,
        "kind": pin.kind,
        "points_lps_mm": [] if pictures else pin.points,
        "source_voxels": [] if pictures else [pin.rendition.geometry.source_voxel(one) for one in pin.points],
        "length_mm": size if pin.kind == Pin.Kind.LENGTH else None,
        "radius_mm": size if pin.kind == Pin.Kind.REGION else None,
        "plane": pin.plane,
        "window": {"center": pin.center, "width": pin.width},
    }
    x, y, number = pin.points[0]
    return described | ({"picture": pictures[int(number)]["path"], "pixel": [x, y]} if pictures else {})

"""Sorts DICOM images into volumes by their headers, whatever folders and identifiers they were given."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np
import pydicom

from cortex_review.common.text import count, listed, storable
from cortex_review.scans.readers.dicom_files import DAMAGED, Contents
from cortex_review.scans.readers.dicom_headers import TRAITS, Folder, Identity, Image, digest
from cortex_review.scans.readers.unsupported import may_be_a_slice

SAME_PLACE_MM = 0.01
_FEWEST_SLICES = 3
_PAUSE_SECONDS = 3
_DAY_SECONDS = 24 * 3600
_RESTACKED = "Each image has its own series UID, so they were stacked by position."
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Series:
    """One volume. `label` tells it from others that have the same identifiers.

    `doubt` is a warning about other folders. It is separate because preparation does not read those again.
    """

    images: list[Image]
    identity: Identity
    label: str = ""
    warnings: list[str] = field(default_factory=list)
    doubt: str = ""

    @cached_property
    def folders(self) -> list[Folder]:
        return sorted({image.file.folder for image in self.images})

    @cached_property
    def home(self) -> Folder:
        """The deepest folder that holds all of it."""
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*self.folders, strict=False))
        return tuple(names[0] for names in shared)

    @cached_property
    def keys(self) -> list[str]:
        """Digests of its images' series UIDs, of which there is nearly always one."""
        return sorted(map(digest, {image.identity.series for image in self.images}))

    @property
    def variant(self) -> str:
        return digest(ascii((*self.identity, self.label)))

    @property
    def number(self) -> int:
        """The series number becomes part of a scan's name, so anything but a number is replaced by 0."""
        return int(self.identity.number) if re.fullmatch(r"[-+]?[0-9]{1,12}", self.identity.number) else 0


def series_of(contents: Contents) -> list[Series]:
    """Every series, leaving out the summary pictures that a scanner saves beside one."""
    identified = grouped(contents.images, lambda image: image.identity)
    lone = [images for images in identified.values() if _is_lone(images)]
    found = list(_restacked([image for images in lone for image in images]))
    for identity, images in identified.items():
        if not _is_lone(images):
            found += _volumes(images, identity)
    studies = {series.identity[:3] for series in found if not _is_summary(series)}
    homes = {series.home for series in found if not _is_summary(series)}
    found = [s for s in found if not (_is_summary(s) and (s.home in homes or s.identity[:3] in studies))]
    for series in found:
        lost = [
            f"{file.short_name} {'is damaged' if fault == DAMAGED else 'could not be read'} and was left out."
            for folder in series.folders
            for file, fault in contents.unread.get(folder, ())
            if fault == DAMAGED or may_be_a_slice(file.short_name)
        ]
        series.warnings += lost[:5]
    return sorted(found, key=lambda series: (series.home, series.keys[0], series.label, series.variant))


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def by_layout(images: list[Image]) -> list[list[Image]]:
    """Images of one size, spacing and orientation, the commonest first."""
    groups: list[list[Image]] = []
    for layout, alike in sorted(grouped(images, lambda i: i.layout).items(), key=lambda pair: -len(pair[1])):
        # A rotating projection has as many layouts as images, and none of them is a volume.
        if known := next((group for group in groups[:20] if group[0].layout.matches(layout)), None):
            known += alike
        else:
            groups.append(alike)
    return sorted(groups, key=len, reverse=True)


def depths_of(images: list[Image], like: Image | None = None) -> np.ndarray:
    return np.asarray(np.array([image.position for image in images]) @ (like or images[0]).layout.normal)


def _is_lone(images: list[Image]) -> bool:
    return len({image.position for image in images}) == 1 and not any(image.fault for image in images)


def _is_summary(series: Series) -> bool:
    return series.images[0].details.captured and len(series.images) < _FEWEST_SLICES


def _place(image: Image) -> tuple[float, ...]:
    return tuple(round(value, 2) for value in image.position)


def _in_line(one: Image, other: Image) -> bool:
    """Whether one lies along the normal from the other, or along the table as with a tilted gantry."""
    offset = np.subtract(other.position, one.position)
    aside = min(np.linalg.norm(offset[:2]), np.linalg.norm(np.cross(offset, one.layout.normal)))
    return bool(aside <= 0.5 + 0.005 * np.linalg.norm(offset))


def _is_even_stack(images: list[Image]) -> bool:
    """Whether the images lie in a line, and most steps between distinct slices have the usual length."""
    steps = np.diff(np.unique(depths_of(images).round(2)))
    even = len(steps) > 1 and np.isclose(steps, np.median(steps), rtol=0.1).mean() >= 0.6
    return bool(even) and all(_in_line(images[0], image) for image in images)


def _restacked(images: list[Image]) -> Iterator[Series]:
    """Some converters give every image a series of its own. Those that form an even stack are one."""
    left = []
    for pool in grouped(images, lambda image: (image.identity[:2], image.layout[:3])).values():
        places = {(at, value, i.position) for i in pool for at, value in enumerate(i.identity)}
        uses = Counter(place[:2] for place in places)
        common = {i: Identity(*(v * (uses[at, v] > 1) for at, v in enumerate(i.identity))) for i in pool}
        for identity, alike in grouped(pool, common.__getitem__).items():
            for series in _volumes(alike, identity):
                if _is_even_stack(series.images):
                    series.warnings.append(_RESTACKED)
                    yield series
                else:
                    left += series.images
    for (identity, _), alike in grouped(left, lambda image: (image.identity, image.file.folder)).items():
        yield Series(_without_copies(alike), identity)


def _volumes(images: list[Image], identity: Identity) -> Iterator[Series]:
    parts = _joined([_Part(alike) for alike in grouped(images, lambda image: image.file.folder).values()])
    for part in parts:
        doubtful = [other.name for other in parts if other is not part and part.may_include(other)]
        doubt = f"Images in {listed(doubtful, 3)} have the same series UID, but do not fit with these."
        if part.faulty:
            yield Series(part.images, identity)
            continue
        volumes = list(_separated(_without_copies(part.images)))
        for label, own in volumes:
            kept = _without_overlap(own)
            warnings = []
            if len(volumes) > 1:
                warnings.append(f"Its series holds {len(volumes)} volumes. This one is {label}.")
            if len(kept) < len(own):
                warnings.append(f"Left out {count(len(own) - len(kept), 'image')} where acquisitions meet.")
            yield Series(kept, identity, label, warnings, doubt if doubtful and identity.series else "")


class _Part:
    """The images that have one identity in a folder, and then in the folders that continue it."""

    def __init__(self, images: list[Image]) -> None:
        self.images = images
        self.folder = images[0].file.folder
        self.name = storable("/".join(self.folder[-2:])) or "the folder above"
        self.faulty = any(image.fault for image in images)
        self.usual = images[0] if self.faulty else by_layout(images)[0][0]

    @cached_property
    def places(self) -> dict[Hashable, Image]:
        return {(image.traits, _place(image)): image for image in self.images}

    @cached_property
    def numbers(self) -> set[Hashable]:
        return {(image.traits, image.number) for image in self.images}

    def take(self, other: "_Part") -> None:
        self.places.update(other.places)
        self.numbers.update(other.numbers)
        self.images += other.images

    def is_alike(self, other: "_Part") -> bool:
        return (
            not (self.faulty or other.faulty)
            and self.usual.layout.matches(other.usual.layout)
            and _in_line(self.usual, other.usual)
        )

    def may_include(self, other: "_Part") -> bool:
        """Whether the other might be more of this series. A second copy or another whole scan is not."""
        return other.faulty or (self.places.keys() != other.places.keys() and self.is_alike(other))

    def is_continued_by(self, other: "_Part") -> bool:
        if not self.is_alike(other):
            return False
        if shared := [place for place in other.places if place in self.places]:
            # A whole copy stays a scan of its own, since traces may name either folder.
            whole = 1 < len(shared) == len(self.places) == len(other.places)
            tried = {shared[0], shared[len(shared) // 2], shared[-1]}
            return not whole and all(_same_pixels(self.places[at], other.places[at]) for at in tried)
        if min(len(self.images), len(other.images)) == 1 or self.numbers.isdisjoint(other.numbers):
            return True
        # Both are numbered from the start, so only meeting end to end shows that they are one.
        ours, theirs = depths_of(self.images, self.usual), depths_of(other.images, self.usual)
        apart = max(theirs.min() - ours.max(), ours.min() - theirs.max())
        return bool(0 < apart < 1.5 * np.diff(np.sort(ours)).max())


def _joined(parts: list[_Part]) -> list[_Part]:
    """Near folders are joined first, so that two copies of a divided series are not mixed."""
    for depth in reversed(range(max(len(part.folder) for part in parts) + 1)):
        neighbours = grouped(parts, lambda part: part.folder[:depth])  # noqa: B023 (it is used at once)
        parts = [part for near in neighbours.values() for part in _joined_among(near)]
    return parts


def _joined_among(parts: list[_Part]) -> list[_Part]:
    while True:
        joined: list[_Part] = []
        for part in parts:
            fitting = [other for other in joined if other.is_continued_by(part)]
            # One that fits two others joins them only if it is the piece between them.
            between = len(fitting) == 2 and fitting[0].places.keys().isdisjoint(fitting[1].places)
            if len(fitting) == 1 or between:
                fitting[0].take(part)
            else:
                joined.append(part)
        if len(joined) == len(parts):
            return joined
        parts = joined


def _same_pixels(one: Image, other: Image) -> bool:
    if one.details.syntax != other.details.syntax:
        return one.instance == other.instance
    try:
        with one.file.open() as first, other.file.open() as second:
            pixels = [pydicom.dcmread(stream, force=True).PixelData for stream in (first, second)]
    except Exception:
        return False
    return one.frame == other.frame and pixels[0] == pixels[1]


def _without_copies(images: list[Image]) -> list[Image]:
    """Compares pixels, since some converters give every image the same SOP instance UID."""
    sizes = Counter(image.file.folder for image in images)
    kept: dict[Hashable, Image] = {}
    different = []
    compared: dict[Hashable, bool] = {}
    for image in sorted(images, key=lambda image: -sizes[image.file.folder]):
        first = kept.setdefault((image.traits, _place(image), image.layout[:2]), image)
        if first is image:
            continue
        pair = (first.file, image.file, first.frame == image.frame)
        if pair not in compared:
            twins = first.instance == image.instance or first.file.folder != image.file.folder
            compared[pair] = twins and first.file != image.file and _same_pixels(first, image)
        if not compared[pair]:
            different.append(image)
    return [*kept.values(), *different]


def _separated(images: list[Image]) -> Iterator[tuple[str, list[Image]]]:
    """The volumes among images that have the same identifiers, each with a label if there are several."""
    largest, *others = by_layout(images)
    stacks = [group for group in others if len(group) >= _FEWEST_SLICES]
    strays = [image for group in others if len(group) < _FEWEST_SLICES for image in group]
    for number, stack in enumerate([largest, *stacks], 1):
        for label, own in _passes(stack):
            yield "_".join(filter(None, (f"stack{number}" if stacks else "", label))), own + strays
            strays = []


def _passes(images: list[Image]) -> Iterator[tuple[str, list[Image]]]:
    """Divides images by the first trait whose values go over the same stretch of the patient."""
    repeated = len(set(map(_place, images))) < len(images)
    traits = {name: grouped(images, _trait(name)) for name in TRAITS}
    if repeated:
        traits["time"] = grouped(images, lambda image: image.time)
    elif images[0].details.hounsfield:
        # Only for CT, since MR often takes every other slice of one volume first.
        traits["time"] = _between_pauses(images)
    for name, groups in traits.items():
        # A value that changes with every image may only count them, in any order.
        if len(groups) == 1 or (len(groups) == len(images) and not repeated):
            continue
        runs = _runs([groups[value] for value in sorted(groups, key=_natural)])
        sizes = sorted(map(len, runs))
        if len(runs) > 1 and (sizes[0] > 1 if len(runs) == 2 else np.median(sizes) >= _FEWEST_SLICES):
            for label, run in zip(_labels(name, runs), runs, strict=True):
                yield from (("_".join(filter(None, (label, more))), own) for more, own in _passes(run))
            return
    yield "", images


def _between_pauses(images: list[Image]) -> dict[str, list[Image]]:
    """Images that were taken without a pause, numbered in order. They are one group if any has no time."""
    clocks = [re.fullmatch(r"(\d\d)(\d\d)(\d\d(?:\.\d*)?)", image.time) for image in images]
    if not all(clocks):
        return {"": images}
    seconds = np.array([clock.groups() for clock in clocks if clock], float) @ (3600, 60, 1)
    seconds[seconds < seconds.max() - _DAY_SECONDS / 2] += _DAY_SECONDS
    ordered = np.sort(seconds)
    starts = ordered[1:][np.diff(ordered) > _PAUSE_SECONDS]
    numbers = dict(zip(images, np.searchsorted(starts, seconds, side="right"), strict=True))
    return grouped(images, lambda image: str(numbers[image]))


def _trait(name: str) -> Callable[[Image], str]:
    at = list(TRAITS).index(name)
    return lambda image: image.traits[at]


def _natural(text: str) -> list[Any]:
    return [float(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", text))]


def _runs(groups: list[list[Image]]) -> list[list[Image]]:
    """Joins groups that follow one another along the patient, as those of step-and-shoot CT do."""
    runs: list[list[Image]] = []
    low, high = -np.inf, np.inf
    for group in groups:
        depths = depths_of(group, groups[0][0])
        overlap = min(high - depths.min(), depths.max() - low)
        may_meet = len(group) > 1 and high - low > SAME_PLACE_MM
        if overlap > (SAME_PLACE_MM if may_meet else -SAME_PLACE_MM):
            runs.append([])
            low, high = np.inf, -np.inf
        runs[-1] += group
        low, high = min(low, depths.min()), max(high, depths.max())
    return runs


def _labels(name: str, runs: list[list[Image]]) -> list[str]:
    """Labels become part of scans' names, so free text and times are replaced by a count."""
    if name in ("kernel", "echo", "phase", "acquisition"):
        values = [_trait(name)(run[0]).split("\\")[0] for run in runs]
        pattern = r"[A-Za-z0-9+-]{1,16}" if name == "kernel" else r"[0-9.]{1,6}"
        if len(set(values)) == len(runs) and all(re.fullmatch(pattern, value) for value in values):
            return [value if name == "kernel" else name + value for value in values]
    return [f"{name}{number}" for number in range(1, len(runs) + 1)]


def _without_overlap(images: list[Image]) -> list[Image]:
    """Where one acquisition starts on the slice at which the last ended, that slice is kept once."""
    acquisitions = grouped(images, _trait("acquisition"))
    ordered = [acquisitions[value] for value in sorted(acquisitions, key=_natural)]
    if len(ordered) == 1 or min(map(len, ordered)) == 1 or len(_runs(ordered)) > 1:
        return images
    kept: list[Image] = []
    taken: set[Hashable] = set()
    for group in ordered:
        kept += [image for image in group if _place(image) not in taken]
        taken.update(map(_place, group))
    return kept

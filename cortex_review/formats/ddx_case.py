"""What a DDx-TRACE case holds, in the several ways that its manifest writes it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from cortex_review.formats.fields import as_text, nested, number, objects, texts
from cortex_review.formats.trace import Figure

_NOT_IMAGING = re.compile(
    r"histolog|patholog|cytolog|microscop|\bphotos?\b|photograph|drawing|illustrat|diagram|schemat", re.I
)
_FIGURE = re.compile(r"\bfig(?:ure)?\.?\s*0*([0-9]+)", re.I)


@dataclass(frozen=True)
class Examination:
    """`source` and `step` are the case's own objects, and are empty where it has none."""

    figure: str
    source: dict[str, Any]
    step: dict[str, Any]
    pictures: list[Figure]

    @property
    def findings(self) -> list[str]:
        return texts(self.source.get("key_findings"))

    @property
    def essential(self) -> bool:
        return as_text(self.step.get("essential")).lower() == "essential"

    @property
    def order(self) -> float | None:
        return number(self.source.get("preferred_order"))

    @property
    def kind(self) -> str:
        about = nested(self.source, "meta_info")
        return ", ".join(texts([about.get(name) for name in ("modality", "acquisition", "imaged_region")]))

    @property
    def off_route(self) -> str:
        """Why it does not count towards the diagnostic route. Empty if it counts."""
        about = nested(self.source, "meta_info")
        if (number(about.get("time_past")) or 0) < 0:
            return "it was done later"
        if _NOT_IMAGING.search(" ".join(texts([about.get("modality"), about.get("acquisition")]))):
            return "it is not imaging"
        return "" if self.pictures else "it has no picture"


def examinations(case: dict[str, Any]) -> list[Examination]:
    """In their preferred order. A step that has no examination is included, so that it is judged."""
    steps = {as_text(step.get("source")): step for step in objects(case.get("diagnostic_steps"))}
    sources = [(as_text(one.get("figure")), one) for one in objects(case.get("imaging_examinations"))]
    sources += [(figure, {}) for figure in steps if figure not in dict(sources)]
    images = objects(case.get("images"))
    found = [
        Examination(figure, source, steps.get(figure, {}), _pictures(figure, source, images))
        for figure, source in sources
    ]
    return sorted(found, key=lambda one: (one.order is None, one.order or 0))


def _number_of(text: Any) -> str | None:
    return found[1] if (found := _FIGURE.search(as_text(text))) else None


def _pictures(figure: str, source: dict[str, Any], images: list[dict[str, Any]]) -> list[Figure]:
    by_path = {as_text(image.get("path")): image for image in images}
    wanted = _number_of(figure)
    paths = texts(source.get("image_paths")) or [
        path
        for path, image in by_path.items()
        # A caption may refer to another figure, so it counts only where the name has no number.
        if path and wanted and wanted == (_number_of(image.get("name")) or _number_of(image.get("caption")))
    ]
    return [
        Figure(
            str(PurePosixPath(path)),
            as_text(nested(by_path, path).get("name")) or figure,
            as_text(nested(by_path, path).get("caption")) or as_text(source.get("image_caption")),
        )
        for path in paths
    ]


def figures_of(case: dict[str, Any], stages: dict[str, list[str]]) -> list[Figure]:
    """Every picture of the case once, with the stages that are given for its path."""
    found = {picture.path: picture for one in examinations(case) for picture in one.pictures}
    for image in objects(case.get("images")):
        if path := as_text(image.get("path")):
            path = str(PurePosixPath(path))
            found.setdefault(path, Figure(path, as_text(image.get("name")), as_text(image.get("caption"))))
    return [Figure(path, one.title, one.caption, tuple(stages.get(path, ()))) for path, one in found.items()]


def diagnosis_of(case: dict[str, Any]) -> str:
    reference = nested(case, "item", "open_ended").get("reference_answer")
    return as_text(case.get("final_diagnosis")) or as_text(reference)


def rubric_of(case: dict[str, Any], part: str) -> dict[str, Any]:
    """`part` is the start of the rubric's name, since the manifest spells each name in two ways."""
    rubrics = nested(case, "rubric_0_to_3") or nested(case, "item", "open_ended", "rubric_0_to_3")
    return next((nested(rubrics, name) for name in rubrics if name.lower().startswith(part)), {})


def differential_of(case: dict[str, Any]) -> list[str]:
    return texts(nested(case, "item", "mcq").get("options"))


def spoilers_of(case: dict[str, Any]) -> list[str]:
    return texts([diagnosis_of(case), case.get("case_title"), case.get("case_url")])

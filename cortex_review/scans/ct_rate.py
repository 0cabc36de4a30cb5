"""CT-RATE's files about its volumes: metadata, reports, and the list of scans not of the chest."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cortex_review.common.decoding import read_text
from cortex_review.common.errors import UserError
from cortex_review.common.tables import Row, read_table
from cortex_review.scans.readers.source import age_in_years

_REPORT_SECTIONS = {
    "ClinicalInformation_EN": "Clinical information",
    "Technique_EN": "Technique",
    "Findings_EN": "Findings",
    "Impressions_EN": "Impression",
}
_SHAPE = ("Rows", "Columns", "NumberofSlices")
# In these columns -1,024 and -1.024 are far more likely to mean -1024 than a fraction.
_THOUSANDS = ("RescaleIntercept", *_SHAPE)


def read_metadata(path: Path) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for row in read_table(path, ["VolumeName", "RescaleSlope", "RescaleIntercept", "XYSpacing", "ZSpacing"]):
        _add_once(found, row, _metadata(row))
    return found


def read_reports(path: Path) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for row in read_table(path, ["VolumeName", "Findings_EN"]):
        sections = {title: row.get(column) for column, title in _REPORT_SECTIONS.items()}
        given = {title: text for title, text in sections.items() if text not in ("", "Not given.")}
        _add_once(found, row, given)
    return found


def report_sections(report: dict[str, str]) -> list[dict[str, str]]:
    return [{"title": title, "text": report[title]} for title in _REPORT_SECTIONS.values() if title in report]


def read_names(path: Path) -> list[str]:
    """Scan names from a list of names or paths, one a line."""
    lines = (line.strip().strip(",;").strip('"') for line in read_text(path).splitlines())
    return [_file_name(line) for line in lines if line and not line.startswith("#")]


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def _add_once(found: dict[str, Any], row: Row, value: Any) -> None:
    name = _file_name(row.get("VolumeName"))
    if not name:
        raise UserError(f"{row.place}: VolumeName is empty.")
    if found.setdefault(name, value) != value:
        raise UserError(f"{row.place}: {name} is listed again, with other values.")


def _metadata(row: Row) -> dict[str, Any]:
    spacing = _numbers(row, "XYSpacing", 2) + _numbers(row, "ZSpacing", 1)
    rescale = _numbers(row, "RescaleSlope", 1) + _numbers(row, "RescaleIntercept", 1)
    if spacing and min(spacing) <= 0:
        raise UserError(f"{row.place}: a spacing must be above zero.")
    shape = [int(size) for column in _SHAPE for size in _numbers(row, column, 1)]
    groups: dict[str, tuple[Sequence[float], int]] = {
        "spacing": (spacing, 3),
        "rescale": (rescale, 2),
        "orientation": (_numbers(row, "ImageOrientationPatient", 6), 6),
        "position": (_numbers(row, "ImagePositionPatient", 3), 3),
        "shape": (shape, 3),
    }
    kernel = re.search(r"[\w+-]+", row.get("ConvolutionKernel"))
    facts = {
        "age": age_in_years(row.get("PatientAge")),
        "sex": row.get("PatientSex") if row.get("PatientSex") in ("M", "F") else "",
        "kernel": kernel[0][:16] if kernel else "",
        **({"scanner": scanner[:40]} if (scanner := row.get("Manufacturer")) else {}),
    }
    blank = [name for name, size in (("XYSpacing", 2), ("ZSpacing", 1)) if not _numbers(row, name, size)]
    return {
        "facts": facts,
        **({"blank": blank} if blank else {}),
        **{key: values for key, (values, length) in groups.items() if len(values) == length},
    }


def _numbers(row: Row, column: str, length: int) -> list[float]:
    """An empty cell gives an empty list. A cell with one number may use a decimal comma."""
    text = row.get(column).replace("−", "-")
    if text.lower() in ("", "nan", "na", "n/a", "none", "null"):
        return []
    if column in _THOUSANDS and re.fullmatch(r"-?[1-9][.,]\d{3}", text):
        raise UserError(f"{row.place}: {column} is '{text}'. Write it without a thousands separator.")
    parts = [text.replace(",", ".")] if length == 1 else re.split(r"[\s,;\\]+", text.strip("[]() "))
    try:
        numbers = [float(part.strip("'\"")) + 0.0 for part in parts]
    except ValueError:
        numbers = []
    if len(numbers) != length or not all(map(math.isfinite, numbers)):
        expected = "a number" if length == 1 else f"{length} numbers"
        raise UserError(f"{row.place}: {column} should be {expected}, not '{text[:60]}'.")
    return numbers

"""Reads TotalSegmentator's output: one labelled file, or a folder with a file for each structure."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from cortex_review.anatomy.structures import CODE_OF, TASK_CODES, paint
from cortex_review.common.errors import UserError
from cortex_review.scans.readers.nifti import extensions_of, is_nifti, open_nifti
from cortex_review.scans.readers.source import Source


@dataclass
class Labels:
    """Indexed [frame, row, column] as the file is. `codes` turns each value into a structure's code."""

    values: np.ndarray
    codes: np.ndarray
    # Turns (frame, row, column, 1) into a place in the patient.
    affine: np.ndarray
    orientation_assumed: bool


def stem_of(name: str) -> str:
    return name.lower().removesuffix(".gz").removesuffix(".nii")


def structure_files(folder: Path) -> list[Path]:
    """Those of structures that can be outlined. A part comes after its whole, and so is drawn over it."""
    files = [file for file in folder.iterdir() if is_nifti(file.name) and stem_of(file.name) in CODE_OF]
    return sorted(files, key=lambda file: ("_lobe_" in file.name, CODE_OF[stem_of(file.name)]))


def read_mask(path: Path, task: str = "") -> Iterator[Labels]:
    """The files of a folder are put together for as long as they have one grid."""
    if not path.is_dir():
        yield _labelled(path, task)
        return
    if not (files := structure_files(path)):
        raise UserError(f"{path} holds no file that is named for a structure, such as liver.nii.gz.")
    merged = None
    for file in files:
        source = _opened(file)
        own = _blank(source)
        if merged and (own.values.shape != merged.values.shape or not np.allclose(own.affine, merged.affine)):
            yield merged
            merged = None
        merged = merged or own
        for frame, values in zip(_frames(source, file), merged.values, strict=True):
            if frame.any():
                if frame.max() > 1 and not np.isin(frame, (0, 255)).all():
                    raise UserError(f"{file.name} holds several labels, but is named for one structure.")
                paint(values, frame > 0, CODE_OF[stem_of(file.name)])
    yield from [merged] if merged else []


def _opened(file: Path) -> Source:
    if not is_nifti(file.name):
        raise UserError(f"{file.name} is not a NIfTI file. A mask's name ends in .nii or .nii.gz.")
    return open_nifti(file, {}, trust_header=True)


def _blank(source: Source) -> Labels:
    first, count = source.positions[0], len(source.positions)
    normal = np.cross(source.column_step, source.row_step)
    step = source.positions[1] - first if count > 1 else normal / np.linalg.norm(normal) * source.thickness
    affine = np.eye(4)
    affine[:3] = np.array([step, source.row_step, source.column_step, first]).T
    values = np.zeros((count, source.rows, source.columns), np.uint8)
    return Labels(values, np.arange(256, dtype=np.uint8), affine, source.orientation_assumed)


def _frames(source: Source, file: Path) -> Iterator[np.ndarray]:
    for number, (stored, (slope, intercept), _) in enumerate(source.frames(), 1):
        if stored.dtype == np.uint8 and (slope, intercept) == (1, 0):
            yield stored
            continue
        values = stored if (slope, intercept) == (1, 0) else stored * slope + intercept
        whole = np.rint(values) if values.dtype.kind == "f" else values
        if not (whole.min() >= 0 and whole.max() <= 255) or (
            whole is not values and np.abs(values - whole).max() > 0.01
        ):
            raise UserError(
                f"{file.name} is not a mask: slice {number} has values other than labels from 0 to 255."
            )
        yield whole.astype(np.uint8)


def _labelled(file: Path, task: str) -> Labels:
    source = _opened(file)
    labels = _blank(source)
    for frame, values in zip(_frames(source, file), labels.values, strict=True):
        values[:] = frame
    highest, name = int(labels.values.max()), stem_of(file.name)
    if table := _label_table(file):
        codes = {value: CODE_OF[label] for value, label in table.items() if label in CODE_OF}
        if not codes:
            raise UserError(f"The label table in {file.name} names none of TotalSegmentator's structures.")
    elif task:
        codes = TASK_CODES[task]
    elif name in CODE_OF and highest in (0, 1, 255):
        codes = {highest or 1: CODE_OF[name]}
    elif highest <= 3 and (named := _task_named(file)):
        codes = TASK_CODES[named]
    elif highest <= 3 or highest > 117:
        raise UserError(
            f"{file.name} has no label table, and its labels, which go up to {highest}, do not look like "
            "TotalSegmentator's. Name a file of one structure for it, as in liver.nii.gz."
        )
    else:
        codes = TASK_CODES["ts_total"]
    labels.codes = np.array([codes.get(value, 0) if value else 0 for value in range(256)], np.uint8)
    return labels


def _task_named(file: Path) -> str:
    words = "/".join(file.parts[-2:]).lower()
    return "ts_lung_nodules" if "nodule" in words else "ts_pleural_pericard_effusion" * ("effusion" in words)


def _label_table(file: Path) -> dict[int, str]:
    for content in extensions_of(file):
        if b"<LabelTable" in content:
            try:
                # Expat, which parses it, limits the expansion of entities and fetches none.
                labels = ElementTree.fromstring(content.rstrip(b"\0")).iter("Label")
                return {int(one.attrib["Key"]): (one.text or "").strip().lower() for one in labels}
            except (ElementTree.ParseError, KeyError, ValueError, LookupError) as fault:
                raise UserError(f"The label table in {file.name} is damaged: {fault}.") from None
    return {}

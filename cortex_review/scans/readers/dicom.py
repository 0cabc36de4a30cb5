"""Stacks a DICOM series by the position and orientation of its frames, never by name or number."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pydicom
from pydicom.pixels import iter_pixels, pixel_array
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian

from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.scans.readers import unit_spacing
from cortex_review.scans.readers.dicom_headers import Details, Image, pixel_fault
from cortex_review.scans.readers.dicom_series import SAME_PLACE_MM, Series, by_layout, depths_of
from cortex_review.scans.readers.source import Frame, NeedsMetadata, Rescale, Source, check_size


def open_series(series: Series, name: str, trust_header: bool) -> Source:
    if fault := next((image.fault for image in series.images if image.fault), None):
        raise UserError(fault)
    warnings = [*series.warnings]
    kept = by_layout(series.images)[0]
    if len(kept) * 2 <= len(series.images):
        raise UserError(f"The images of {name} differ in orientation or size, so they are not one volume.")
    if left_out := len(series.images) - len(kept):
        warnings.append(f"Left out {count(left_out, 'image')} of another orientation or size.")
    layout, details, depths = kept[0].layout, kept[0].details, depths_of(kept)
    kept, steps = [kept[at] for at in np.argsort(depths, kind="stable")], np.diff(np.sort(depths))
    if (steps < SAME_PLACE_MM).any():
        at = int(np.argmin(steps))
        raise UserError(
            f"{kept[at].file.short_name} and {kept[at + 1].file.short_name} in {name} lie at the same "
            "position, and their headers do not divide the series into volumes. "
            "Put each phase or acquisition in a folder of its own."
        )
    check_size(name, (layout.columns, layout.rows, len(kept)))
    if len(steps) and unit_spacing.matches([*layout.spacing, float(np.median(steps))]):
        if not (trust_header or unit_spacing.looks_resampled((layout.columns, layout.rows, len(kept)))):
            raise NeedsMetadata(f"{name} {unit_spacing.DOUBTED}")
        warnings.append(unit_spacing.TRUSTED if trust_header else unit_spacing.INFERRED)
    warnings += _spacing_warnings(steps, details)
    basis, decision = _hounsfield_basis([image.details for image in kept], name, trust_header, warnings)
    if any(image.details.lossy for image in kept):
        warnings.append("The images were compressed with loss, so values are approximate.")
    joined = [f"Its images lie in {len(series.folders):,} folders."] if len(series.folders) > 1 else []
    return Source(
        rows=layout.rows,
        columns=layout.columns,
        column_step=np.multiply(layout.axes[:3], layout.spacing[1]),
        row_step=np.multiply(layout.axes[3:], layout.spacing[0]),
        positions=np.array([image.position for image in kept]),
        thickness=details.thickness,
        frames=lambda: _frames(kept),
        hounsfield_basis=basis,
        inverted=details.inverted,
        decisions=["Geometry from each image's position and orientation.", *joined, decision],
        warnings=warnings,
        facts=dict(details.facts),
    )


def _spacing_warnings(steps: np.ndarray, details: Details) -> list[str]:
    """Some scanners give the table's feed as the spacing, so a matching slice thickness is accepted too."""
    if not (len(steps) and details.spacing_between):
        return []
    if np.isclose(steps[:, None], [details.spacing_between, details.thickness], rtol=0.1).any():
        return []
    return [
        f"The header gives {details.spacing_between:.2f} mm between slices, but their positions are "
        f"{np.median(steps):.2f} mm apart. The positions are used, so lengths across slices may be wrong."
    ]


def _hounsfield_basis(
    every: list[Details], name: str, trust_header: bool, warnings: list[str]
) -> tuple[str, str]:
    if not all(details.hounsfield for details in every):
        warnings.append("The values are not Hounsfield units.")
        return "none", "Not Hounsfield units, by its modality or rescale type."
    if all(details.rescale for details in every):
        return "header", ""
    if not trust_header:
        raise NeedsMetadata(
            f"{name} has no rescale slope and intercept, so its Hounsfield units are unknown. "
            "To show its values as they are, add it again with --trust-header."
        )
    if any(details.rescale for details in every):
        warnings.append("Some images have no rescale, so the values are not labelled HU.")
        return "none", "Only some images have a rescale, and an admin trusted it."
    return "voxels", "It has no rescale, and an admin trusted it."


def _frames(images: list[Image]) -> Iterator[Frame]:
    for _, run in groupby(images, lambda image: image.file):
        together = list(run)
        for image, stored in zip(together, _decoded(together), strict=True):
            yield Frame(stored, image.details.rescale or Rescale(1, 0), image.details.padding)


def _decoded(images: list[Image]) -> Iterator[np.ndarray]:
    """Frames of one file. A file of many frames is not loaded whole."""
    file, syntax = images[0].file, images[0].details.syntax
    try:
        with file.open() as stream:
            if syntax and not syntax.is_deflated and images[0].details.frames > 1:
                yield from iter_pixels(stream, indices=[image.frame for image in images])  # type: ignore[arg-type]
                return
            whole = pydicom.dcmread(stream, force=True)
        if not syntax:
            implicit = whole.original_encoding[0]
            whole.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else ExplicitVRLittleEndian
        for image in images:
            yield pixel_array(whole, index=image.frame)
    except Exception:
        if syntax and (not syntax.is_transfer_syntax or syntax.is_compressed):
            raise UserError(
                f"{file.short_name} cannot be decoded. It is damaged, or its encoding is not supported: "
                f"{syntax.name} ({syntax}). Export the series uncompressed or losslessly compressed."
            ) from None
        raise UserError(pixel_fault(file)) from None

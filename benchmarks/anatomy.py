"""Regions: whether they are in the right place, what they cost, and how the viewer keeps up with them."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import nibabel
import numpy as np
from scipy import ndimage

from benchmarks.measuring import peak_memory, processor_seconds
from benchmarks.results import Result
from benchmarks.scans import Scans, Study, study
from cortex_review.anatomy.regions import anatomy_of
from cortex_review.anatomy.voxels import read_voxels
from cortex_review.scans.discovery import find_scans
from cortex_review.scans.models import Mask, Scan
from cortex_review.scans.sources import set_source
from tests.anatomy.masks import KNOWN, turned
from tests.browser import chromium
from tests.browser.screen import Pane, press
from tests.scans.builders import LAYOUTS
from tests.servers import until
from tests.support import shared


def known_answers(scans: Scans) -> Iterator[Result]:
    """Each mask and each NIfTI scan in all 48 orientations, paired off. The DICOM scan stays as it is."""
    folder, right, tried = Path(mkdtemp(dir=scans.folder)), 0, 0
    for source, mask, answers in ((shared(one), shared(other), own) for one, other, own in KNOWN):
        for at, layout in enumerate(LAYOUTS):
            found = next(find_scans(source if source.is_dir() else turned(source, folder / "ct.nii", layout)))
            set_source(scan := Scan(name=found.name), found.path, found.series)
            own = folder / mask.name
            for file in mask.iterdir() if mask.is_dir() else [mask]:
                turned(file, own / file.name if mask.is_dir() else own, LAYOUTS[(5 * at + 11) % 48])
            made = anatomy_of(read_voxels(scan), [Mask(pk=1, path=str(own))])
            centres = {one["name"]: one["centre"] for one in made.regions}
            for name, (_, centre) in answers.items():
                right += np.allclose(centres.get(name, np.nan), centre, rtol=0, atol=0.06)
                tried += 1
    yield Result(
        f"Known centres of real masks that are reproduced, of {tried}", 100 * right / tried, "%", at_least=100
    )


def _chest(scans: Scans) -> Path:
    """The real chest, stretched to 300 slices."""
    if not (path := scans.folder / "chest.nii.gz").exists():
        values = scans.slices[np.arange(300) * len(scans.slices) // 300].T
        nibabel.save(nibabel.Nifti1Image(values, np.diag([-360 / 512, 360 / 512, 1.1, 1])), path)
    return path


def _mask_of(scan: Path) -> Path:
    """Lobes made from the scan's air and ribs from its bone, so that there is plenty to outline."""
    image = nibabel.Nifti1Image.from_filename(scan)
    values = np.asarray(image.dataobj)[::2, ::2]
    x, y, z = np.ogrid[:256, :256, : values.shape[2]]
    body = ndimage.binary_fill_holes(values > -400, np.ones((3, 3, 1), bool))
    smooth = ndimage.uniform_filter(values, (3, 3, 1))
    labels = np.where(body & (smooth < -400), np.where(x > 128, 10, 13) + (y - z < 0), 0)
    labels = np.where(smooth > 200, np.where(x > 128, 92, 104) + z * 12 // values.shape[2], labels)
    mask = nibabel.Nifti1Image(labels.astype(np.uint8).repeat(2, 0).repeat(2, 1), image.affine)
    nibabel.save(mask, path := scan.with_name("mask.nii.gz"))
    return path


def _add_mask(running: Study, scans: Scans) -> None:
    running.site.run("add_masks", str(_mask_of(_chest(scans))), "--scan", "scan-00.nii.gz")


def regions(scans: Scans) -> Iterator[Result]:
    with study(scans, [_chest(scans)]) as running:
        pid, [scan] = running.site.server.pid, running.admin.get("scans/")["results"]
        for how in ("computed", "from a mask"):
            if how != "computed":
                _add_mask(running, scans)
            peak_memory(pid)
            before = processor_seconds(pid)
            running.admin.get(f"scans/{scan['id']}/regions/")
            until(lambda: running.admin.get("jobs/")["results"][0]["status"] == "done")
            yield Result(f"Regions of 512×512×300, {how}", processor_seconds(pid) - before, "s", at_most=2)
            yield Result(f"Memory for them, {how}", peak_memory(pid), "MiB", at_most=400)
            assert running.admin.get(f"scans/{scan['id']}/locate/?text=left+lung")["regions"]


def outlines(scans: Scans) -> Iterator[Result]:
    with study(scans, [_chest(scans)]) as running, chromium.launched() as browser:
        _add_mask(running, scans)
        page = running.page(browser)
        page.goto("/read")
        page.locator(".anatomy").first.wait_for()
        taken = median(page.evaluate("probes.goThere()") for _ in range(7))
        yield Result("From the key to a region's picture", taken, "ms", at_most=100)
        for plane in ("axial", "coronal", "sagittal"):
            Pane(page, plane).loaded().hover(256, 256)
            yield Result(f"Scrolling, {plane}", page.evaluate("probes.rate('scroll')"), "fps")
            press(page, "Shift+O")
            yield Result("The same with outlines", page.evaluate("probes.rate('scroll')"), "fps", at_least=55)
            press(page, "Shift+O v")

import io
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

import nibabel
import numpy as np
from PIL import Image

from benchmarks.measuring import peak_memory
from benchmarks.results import Result
from benchmarks.scans import Scans, study
from cortex_review.scans.conversion import convert
from cortex_review.scans.readers.nifti import open_nifti
from tests.servers import Site
from tests.support import write_nifti


def _baseline(path: Path) -> None:
    values = nibabel.load(path).get_fdata()  # type: ignore[attr-defined]
    for at in range(values.shape[2]):
        grey = np.clip((values[:, :, at].T + 1350) / 1500, 0, 1) * 255
        Image.fromarray(grey.astype(np.uint8)).save(io.BytesIO(), "PNG")


def _ours(path: Path) -> None:
    with TemporaryDirectory(dir=path.parent) as folder:
        convert(open_nifti(path, {}, trust_header=False), Path(folder), path.name, {})


def _seconds(work: Callable[[Path], None], path: Path) -> tuple[float, float]:
    runs = []
    for _ in range(3):
        wall, processor = time.perf_counter(), time.process_time()
        work(path)
        runs.append((time.perf_counter() - wall, time.process_time() - processor))
    return median(run[0] for run in runs), median(run[1] for run in runs)


def preparing(scans: Scans) -> Iterator[Result]:
    baseline, ours = (_seconds(work, scans.file(512, 300)) for work in (_baseline, _ours))
    yield Result("Preparing a `.nii.gz`", ours[0], "s")
    yield Result("Baseline: nibabel and one PNG a slice", baseline[0], "s")
    yield Result("Preparing, against the baseline", baseline[0] / ours[0], "× faster", at_least=8)
    yield Result("The same in processor time", baseline[1] / ours[1], "× faster", at_least=8)


def worker_memory(scans: Scans) -> Iterator[Result]:
    with study(scans, [scans.file(1024, 400)]) as running:
        peak = peak_memory(running.site.server.pid)
    yield Result("Worker memory, on 1024×1024×400", peak, "MiB", at_most=400)


def adding(scans: Scans) -> Iterator[Result]:
    with Site(Path(mkdtemp(dir=scans.folder))) as site:
        one = write_nifti(site.folder / "one.nii.gz")
        for patient in range(3039):
            folder = site.folder / f"valid_fixed/valid_{patient}/valid_{patient}_a"
            folder.mkdir(parents=True)
            (folder / f"valid_{patient}_a_1.nii.gz").hardlink_to(one)
        site.run("add_user", "admin", "--role", "admin")
        start = time.perf_counter()
        site.run("add_scans", "valid_fixed")
        yield Result("`add_scans` on 3,039 volumes", time.perf_counter() - start, "s")

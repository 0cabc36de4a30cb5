"""Scans of any size, made of one real scan's slices, and a running site that holds them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import nibabel
import numpy as np
from isal import igzip
from playwright.sync_api import Browser, Page

from tests.browser.screen import choose_password
from tests.servers import COMMAND, Site, until
from tests.support import ROOT, record

_STAGE = "The lungs hold no nodule or consolidation, and there is no pleural fluid. " * 11


def command_in(checkout: Path) -> Path:
    return COMMAND if checkout == ROOT else checkout.resolve() / ".venv/bin/cortex-review"


class Scans:
    def __init__(self, real: Path, folder: Path) -> None:
        self.folder = folder
        self.slices = np.asarray(nibabel.load(real).dataobj).astype(np.int16).T  # type: ignore[attr-defined]

    def file(self, side: int, count: int) -> Path:
        """The real slices, there and back until there are enough. A larger side tiles them."""
        path = self.folder / f"{side}x{count}.nii.gz"
        if not path.exists():
            header = nibabel.Nifti1Header()
            header.set_data_shape((side, side, count))
            header.set_data_dtype(np.int16)
            header.set_sform(np.diag([-360 / side, 360 / side, 330 / count, 1]), code=1)
            there_and_back = [*self.slices, *self.slices[::-1]]
            with igzip.open(path, "wb", compresslevel=2) as file:
                header.write_to(file)
                for at in range(count):
                    file.write(
                        np.tile(there_and_back[at % len(there_and_back)], (side // 512,) * 2).tobytes()
                    )
        return path


class Study:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.admin = site.person("admin", "admin")
        self.link = self.admin.post("people/", {"username": "reader", "role": "reviewer"})["link"]

    def assign(self, files: list[Path], records_of: Callable[[int, str], list[Any]], **options: Any) -> None:
        """Each file becomes a scan of its own, prepared. `records_of` is given its number and name."""
        folder = self.site.folder / "scans"
        folder.mkdir()
        names = [f"scan-{number:02}.nii.gz" for number in range(len(files))]
        for name, file in zip(names, files, strict=True):
            (folder / name).hardlink_to(file)
        self.admin.finished(self.admin.post("scans/add/", {"path": str(folder)}))
        records = [one for number, name in enumerate(names) for one in records_of(number, name)]
        self.admin.finished(self.admin.upload("d", records))
        self.admin.post(
            "batches/", {"name": "b", "filter": {"dataset": "d"}, "reviewers": ["reader"], **options}
        )
        self.admin.post(
            "scans/prepare/", {"ids": [scan["id"] for scan in self.admin.get("scans/")["results"]]}
        )
        until(lambda: self.admin.get("scans/summary/")["statuses"] == {"ready": len(files)}, 600)

    def page(self, browser: Browser, url: str = "") -> Page:
        """A signed-in reader with an empty cache, who has opened nothing yet."""
        if self.link:
            first = browser.new_page()
            first.goto(self.link)
            choose_password(first)
            self.link, self.login = "", first.context.storage_state()
            first.close()
        size = {"width": 1920, "height": 1080}
        page = browser.new_page(base_url=url or self.site.url, viewport=size, storage_state=self.login)  # type: ignore[arg-type]
        page.add_init_script(path=Path(__file__).with_name("probes.js"))
        return page


@contextmanager
def study(scans: Scans, files: list[Path], traces_each: int = 1, checkout: Path = ROOT) -> Iterator[Study]:
    with Site(Path(mkdtemp(dir=scans.folder)), command_in(checkout)) as site:
        site.serve()
        made = Study(site)
        # Each trace is about 3.4 KB.
        stages = dict.fromkeys(("task", "observation", "reason", "answer"), _STAGE)
        made.assign(
            files, lambda _, name: [record(f"{name}-{at}", name, **stages) for at in range(traces_each)]
        )
        yield made

"""Adds scans as the command does, and looks at them through the API as a client would."""

import gzip
import hashlib
import io

import numpy as np
from PIL import Image

from cortex_review.scans.models import Scan
from cortex_review.scans.tasks import add_scans
from tests.support import run_queued_jobs


def add(path, **options):
    given = {name: value if isinstance(value, bool) else str(value) for name, value in options.items()}
    return add_scans.run_here("Add scans", path=str(path), **given)


def scan(name=None):
    return Scan.objects.get(name=name) if name else Scan.objects.get()


def digest(values):
    return hashlib.sha256(values.astype("<i2").tobytes()).hexdigest()[:16]


def position(grid, index, y, x):
    return np.array(grid["origin"]) + np.dot([index, y, x], [grid["step"], grid["down"], grid["right"]])


class Viewer:
    """With no name, each method takes the only scan there is."""

    def __init__(self, client):
        self.client = client

    def ask(self, route, name=None):
        return self.client.get(f"/api/v1/scans/{scan(name).pk}/{route}")

    def wait_for(self, route, name=None):
        response = self.ask(route, name)
        if response.status_code == 202:
            run_queued_jobs()
            response = self.ask(route, name)
        return response

    def volume(self, name=None):
        response = self.wait_for("volume/", name)
        assert response.status_code == 200, response.content
        return response.json()

    def refusal(self, name=None):
        response = self.wait_for("slices/axial/0.png", name)
        assert response.status_code == 409
        return response.json()["detail"]

    def values(self, name=None):
        """Decodes the slabs without the product's code, which pins the format that the browser reads."""
        volume = self.volume(name)
        axial = volume["grids"]["axial"]
        slabs = []
        for index in range(-(-axial["count"] // volume["slab_slices"])):
            data = gzip.decompress(self.ask(f"slabs/{volume['content']}/{index}", name).content)
            low, high = np.frombuffer(data, np.uint8).reshape(2, -1).astype(np.int32)
            folded = low + 256 * high
            slabs.append(np.cumsum((folded >> 1) ^ -(folded & 1)).astype(np.int16))
        return np.concatenate(slabs).reshape(axial["count"], axial["height"], axial["width"])

    def picture(self, plane, index, name=None, center=0, width=2000):
        response = self.wait_for(f"slices/{plane}/{index}.png?center={center}&width={width}", name)
        assert (response.status_code, response["Content-Type"]) == (200, "image/png")
        return np.array(Image.open(io.BytesIO(response.content)))

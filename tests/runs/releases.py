"""The invented MedRCube and DDx-TRACE samples, imported."""

import json

from cortex_review.batches.creation import create_batch
from cortex_review.batches.plan import Plan
from cortex_review.runs.importer import import_run
from tests.reviews.work import import_files, ok
from tests.support import shared

CUBE, CASES = "samples/medrcube/snapshot", "samples/ddx-trace/dataset"
MANIFEST = "data/eurorad_neuro_01_release.json"


def sample(path):
    return json.loads(shared(path).read_text())


def load_release(folder):
    return import_files(shared(folder), dataset="d")


def load_run(path, name="model"):
    return import_run.run_here("Import", path=str(shared(path)), dataset="d", name=name)


def batch_of(reviewers, *ids, dataset="d", readers=1, **options):
    criteria = {"dataset": dataset} | ({"ids": list(ids)} if ids else {})
    return create_batch(Plan("batch", criteria, reviewers, readers, options=options))


def measured(client, basis="authors"):
    return ok(client.get("/api/v1/runs/", {"dataset": "d", "basis": basis}))["results"]

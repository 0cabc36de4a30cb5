"""Invented traces of two examinations, the first of which has two reconstructions."""

from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset
from tests.reviews.work import ok
from tests.support import record

SOFT, SHARP, OTHER = "valid_1_a_1.nii.gz", "valid_1_a_2.nii.gz", "valid_2_a_1.nii.gz"
NODULE = "There is an 8 mm nodule in the right upper lobe."
EFFUSION, NO_EFFUSION = "There is a left pleural effusion.", "There is no pleural effusion."
ODD = "The frobnicator is quibbled."


def trace(id, scan, *sentences):
    return record(id, scan, question=f"Question {id}?", observation=" ".join(sentences))


def traces():
    return [
        trace("a", SOFT, NODULE, EFFUSION),
        trace("b", SHARP, NODULE, NO_EFFUSION, ODD),
        trace("c", OTHER, EFFUSION, ODD),
    ]


def list_of(client, scan, **query):
    return client.get(f"/api/v1/scans/{Scan.objects.get(name=scan).pk}/findings/", query)


def totals(client, dataset="cortex"):
    return ok(client.get(f"/api/v1/datasets/{Dataset.objects.get(name=dataset).pk}/findings/"))


def search(client, finding, **criteria):
    return client.get("/api/v1/records/", {"finding": finding, **criteria})


def stating(client, finding, **criteria):
    return [one["source_id"] for one in ok(search(client, finding, **criteria))["results"]]


def outline(rows):
    return [(row["finding"], row["status"], [one["id"] for one in row["mentions"]]) for row in rows]

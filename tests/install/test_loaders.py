"""The exports as a dataset builder loads them: with `datasets` and `mlcroissant`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cortex_review.exports.exporting import create_export
from tests.exports.release import opened, studied
from tests.reviews.work import content_of, exported
from tests.servers import install

pytestmark = pytest.mark.install
HERE = Path(__file__).parent


def test_datasets_and_mlcroissant_load_the_bundle_and_the_training_files(api, admin, first, second, tmp_path):
    batch = studied(api, admin, [first, second], tmp_path / "release")
    opened(create_export(batch, "bundle")).extractall(tmp_path / "bundle")
    for format in ("preference", "stepwise"):
        (tmp_path / f"{format}.jsonl").write_bytes(content_of(create_export(batch, format)))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    install(python, "--no-deps", "-r", HERE / "loaders.txt")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    found = json.loads(subprocess.check_output([python, HERE / "load_exports.py", tmp_path], env=offline))

    assert found["card"]["closedended"] + found["card"]["report"] == exported(batch)
    assert [row["closedended/id"] for row in found["croissant"]["closedended"]] == ["sound", "settled"]
    assert [row["review_provenance/significant"] for row in found["croissant"]["review_provenance"]] == [
        False,
        False,
        True,
    ]
    assert found["croissant_errors"] == []
    assert ["Naïve." in row["chosen"][0]["content"] for row in found["preference"]] == [False, True]
    assert [row["labels"] for row in found["stepwise"]][:2] == [[True] * 4, [True, True, True, False]]

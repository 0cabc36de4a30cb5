"""The exports as a dataset builder loads them: with `datasets`, `mlcroissant` and TRL."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cortex_review.exports.creation import create_export
from tests.exports.release import opened, studied
from tests.reviews.work import content_of, exported
from tests.servers import install

pytestmark = pytest.mark.install
HERE = Path(__file__).parent
# Not among the pins, since its dependencies include PyTorch, which its data utilities do without.
TRL = "trl==1.20.0"


def test_others_tools_load_the_bundle_and_the_training_files(api, admin, first, second, tmp_path):
    batch = studied(api, admin, [first, second], tmp_path / "release")
    opened(create_export(batch, "bundle", url="https://example.org/v2", creator="A lab")).extractall(
        tmp_path / "bundle"
    )
    opened(create_export(batch, "release")).extractall(tmp_path / "v2")
    opened(create_export(batch, "paper")).extractall(tmp_path / "paper")
    for format in ("preference", "stepwise"):
        (tmp_path / f"{format}.jsonl").write_bytes(content_of(create_export(batch, format)))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    install(python, "--no-deps", "-r", HERE / "loaders.txt", TRL)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    found = json.loads(subprocess.check_output([python, HERE / "load_exports.py", tmp_path], env=offline))

    assert found["release"] == {
        "card": ["corrected", "open"],
        "croissant": ["corrected", "open"],
        "errors": [],
    }
    example = (
        (HERE.parents[1] / "docs/publishing.md").read_text().partition("```python")[2].partition("```")[0]
    )
    printed = f"{example}\nprint(overall, by_task_type.closedended, by_stage.answer)"
    assert subprocess.check_output([python, "-c", printed], cwd=tmp_path / "paper") == b"0.75 0.5 0.5\n"
    assert '"All","3","4","75.0%' in (tmp_path / "paper/tables/errors_by_stage.csv").read_text()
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
    assert found["publication"] == ["https://example.org/v2", "A lab"]
    messages = [row["review_conversations/content"] for row in found["croissant"]["review_conversations"]]
    assert sorted(messages) == sorted(one["value"] for row in exported(batch) for one in row["conversations"])
    assert found["trl"]["conversational"] == [True, True] and not any(found["trl"]["steps_conversational"])
    assert found["trl"]["labels"] == [True, True, False, False]
    assert "<image>" in found["preference"][0]["prompt"][0]["content"]
    assert found["trl"]["prompts"][0][0]["content"] == [
        {"type": "image", "image": "valid_0_a_1.nii.gz"},
        {"type": "text", "text": "Is there a nodule?"},
    ]

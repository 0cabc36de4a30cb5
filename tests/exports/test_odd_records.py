"""Records with typed parts, or with numbers that JSON does not allow, from import to export."""

import io
import json
import zipfile

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortex_review.exports.creation import create_export
from cortex_review.formats.messages import replace_text, text_of_parts
from cortex_review.scoring.models import Flag
from cortex_review.scoring.rule_checks import check_traces
from tests.reviews.work import content_of, edit, exported, import_files, make_batch, review
from tests.support import record


def in_parts(first, second):
    asked = [{"type": "image", "text": None}, {"type": "text", "text": "Where? (a) Left (b) Right"}]
    reply = [
        {"type": "text", "text": "<task>Look.</task>"},
        {"type": "text", "text": f"<observation>{first}", "note": 1},
        {"type": "image", "image": "key.png"},
        {"type": "text", "text": f"{second}</observation><reason>So.</reason><answer>(d)</answer>"},
    ]
    messages = [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
    return {"id": "1", "image": "chest.nii.gz", "messages": messages}


def test_typed_parts_are_shown_checked_and_edited_where_they_lie(api, first):
    batch = make_batch([first], [in_parts("A left nodule. ", "No fluid.")])
    shown = review(api(first), observation=edit("A right nodule. No pleural fluid."))["record"]
    assert (shown["questions"][0]["prompt"], shown["stages"][1]["text"]) == (
        "Where?",
        "A left nodule. No fluid.",
    )
    assert exported(batch) == [in_parts("A right nodule. ", "No pleural fluid.")]
    pair = exported(batch, "preference")
    assert pair["prompt"][0]["content"] == "<image>\nWhere? (a) Left (b) Right"
    assert "<observation>A right nodule. No pleural fluid.<" in pair["chosen"][0]["content"]
    for format in ("stepwise", "audit", "csv"):
        assert b"A left nodule" in (made := content_of(create_export(batch, format))) or b"A right" in made
    check_traces.run_here("Check", dataset="cortex")
    assert Flag.objects.filter(stage="answer", rule="option").exists()


WORDS = st.text("ab .", max_size=6)


@given(st.lists(WORDS, min_size=1, max_size=4), WORDS, st.integers(0, 20), st.integers(0, 20))
def test_however_a_reply_is_divided_an_edit_gives_the_edited_text(pieces, new, start, length):
    whole, message = "".join(pieces), {"content": [*pieces, "<"]}
    start, end = min(start, len(whole)), min(start + length, len(whole))
    replace_text(message, start, end, new)
    assert text_of_parts(message["content"], True) == f"{whole[:start]}{new}{whole[end:]}<"


@pytest.mark.parametrize("changed", [{}, {"answer": edit("No.")}])
def test_numbers_that_json_does_not_allow_are_exported_as_null(api, first, tmp_path, changed):
    odd = ', "odd": [NaN, Infinity, -Infinity, 1e999, 1.5, "NaN \\" 1e999"]}'
    (tmp_path / "a.json").write_text(json.dumps(record("one")).removesuffix("}") + odd)
    import_files(tmp_path / "a.json")
    batch = make_batch([first], [])
    review(api(first), **changed)
    bundle = zipfile.ZipFile(io.BytesIO(content_of(create_export(batch, "bundle"))))
    for made in (content_of(create_export(batch, "source")), bundle.read("data/openended.json")):
        assert orjson.loads(made)[0]["odd"] == [None, None, None, None, 1.5, 'NaN " 1e999']

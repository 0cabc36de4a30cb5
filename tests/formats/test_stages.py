import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortex_review.common.errors import MalformedRecord
from cortex_review.formats import cortex
from cortex_review.formats.question import parse_question
from cortex_review.formats.stages import STAGE_TAG, find_stages
from tests.support import STAGES, record

AWKWARD = ["<10 mm", "<", ">", "</", "<tas", "<b>", "\n", " ", "\r\n", '"', "\\", "é", "🫁", "left"]
pieces = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1))
prose = st.lists(pieces, max_size=5).map("".join).filter(lambda text: not STAGE_TAG.search(text))
four = st.lists(prose, min_size=4, max_size=4)
TAGS = [f"<{slash}{name}>" for name in STAGES for slash in ("", "/")]


def staged(texts, between=("",) * 4):
    return "".join(
        f"{gap}<{key}>{text}</{key}>" for key, text, gap in zip(STAGES, texts, between, strict=True)
    )


def conversation(*replies):
    turns = [[{"from": "human", "value": "Why?"}, {"from": "gpt", "value": reply}] for reply in replies]
    return record("one") | {"conversations": [message for turn in turns for message in turn]}


@given(four, four)
def test_each_stage_is_found_whatever_lies_in_and_around_it(texts, between):
    message = staged(texts, between)
    assert [message[stage.start : stage.end] for stage in find_stages(message)] == [t.strip() for t in texts]


@given(st.permutations(TAGS) | st.lists(st.sampled_from(TAGS), max_size=10))
def test_tags_in_any_other_arrangement_are_malformed(tags):
    if tags != TAGS:
        with pytest.raises(MalformedRecord):
            find_stages(" text ".join(tags))


@given(four, four, st.dictionaries(st.integers(0, 7), prose.map(lambda text: f"[{text}]")))
def test_rewriting_changes_the_named_stages_and_nothing_else(texts, between, replacements):
    texts = [f"({text})" for text in texts * 2]
    source = conversation(staged(texts[:4], between), staged(texts[4:])) | {"extra": [1.5, None]}
    spans = cortex.outline(source, "").spans
    changes = {spans[at].key: text for at, text in replacements.items()}
    final = [replacements.get(at, text) for at, text in enumerate(texts)]
    expected = conversation(staged(final[:4], between), staged(final[4:])) | {"extra": [1.5, None]}
    rewritten = json.loads(cortex.rewrite(json.dumps(source), spans, changes))
    assert list(rewritten.items()) == list(expected.items())


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("Plain text.", "no stage tags"),
        ("<task>a", "<task> is never closed"),
        ("<task>a</reason>", "<task> is closed by </reason>"),
        ("<task><task>a</task>", "<task> is opened twice"),
        (staged("abcd") + "<answer>e</answer>", "<answer> appears twice"),
        (staged("abcd").removesuffix("<answer>d</answer>"), "<answer> is missing"),
    ],
)
def test_a_malformed_message_says_what_is_wrong(message, cause):
    with pytest.raises(MalformedRecord, match=cause):
        find_stages(message)


def test_a_plain_reply_beside_a_staged_one_is_judged_whole():
    source = conversation(staged("abcd"), " On the left. ")
    last = cortex.read(json.dumps(source), cortex.outline(source, "").spans).stages[-1]
    assert (last.key, last.text, last.turn) == ("reply_2", "On the left.", 1)


def test_a_question_is_split_into_history_wording_and_options():
    asked = parse_question(
        "<image>\nClinical history: cough.\nWhich side? (a) Left (b) <10 mm<multiple_choice>"
    )
    assert (asked.history, asked.prompt) == ("cough.", "Which side?")
    assert asked.options == [{"letter": "a", "text": "Left"}, {"letter": "b", "text": "<10 mm"}]


def test_a_history_on_the_line_of_the_question_hides_none_of_it():
    assert parse_question("History: cough. Is there fluid?").prompt == "History: cough. Is there fluid?"

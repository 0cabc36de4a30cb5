"""An over-long list or dict is refused before any item in the request is checked."""

import json
import re
from importlib import import_module

import pytest
from rest_framework.serializers import (
    DictField,
    Field,
    ListField,
    ListSerializer,
    Serializer,
    ValidationError,
)

from cortex_review.common.api_errors import sentences
from cortex_review.common.serializers import ModelOutput
from cortex_review.common.validation import ITEM_LIMIT, validated
from cortex_review.traces.serializers import UploadSerializer
from tests.reviews.work import make_batch, ok, send, take
from tests.support import ROOT, submission


def descendants(kind):
    return {one for child in kind.__subclasses__() for one in (child, *descendants(child))}


def over_long(field, place=""):
    """For each list or dict in the field: its place, and a value in which it is one item too long."""
    if isinstance(field, Serializer):
        for name, inner in field.fields.items():
            yield from ((at, {name: value}) for at, value in over_long(inner, f"{place}.{name}"))
    elif isinstance(field, DictField):
        yield place, dict.fromkeys(map(str, range(ITEM_LIMIT + 1)))
        yield from ((at, {"0": value}) for at, value in over_long(field.child, f"{place}[0]"))
    elif isinstance(field, ListField | ListSerializer):
        yield place, [None] * ((field.max_length or ITEM_LIMIT) + 1)
        yield from ((at, [value]) for at, value in over_long(field.child, f"{place}[0]"))


def test_every_list_and_dict_of_every_serializer_is_measured_first(monkeypatch):
    import_module("cortex_review.site.urls")
    monkeypatch.setattr(Field, "validate_empty_values", lambda *_: pytest.fail("An item was checked."))
    shapes = [shape for shape in descendants(Serializer) if shape.__module__.startswith("cortex_review.")]
    shapes.remove(ModelOutput)
    places = set()
    for shape in shapes:
        for place, data in over_long(shape()):
            with pytest.raises(ValidationError) as refused:
                validated(shape, data)
            assert sentences(refused.value.detail).startswith(f"{place[1:]}: Ensure this field has no more")
            places.add(place[1:])
    assert places >= {"scores", "filter.ids", "content.prompts", "verdicts[0].pins[0].points[0]"}


def test_nothing_checks_a_request_in_another_way():
    checking = re.compile(r"\.(is_valid|run_validation)\(")
    files = [file for file in ROOT.glob("cortex_review/**/*.py") if checking.search(file.read_text())]
    assert [file.name for file in files] == ["validation.py"]


def test_a_dict_sent_as_json_in_a_form_is_measured_too():
    with pytest.raises(ValidationError, match="no more than 1,000"):
        validated(UploadSerializer, {"companions": json.dumps(dict.fromkeys(range(1001)))})


@pytest.mark.parametrize(
    ("verdicts", "detail"),
    [
        (
            [{"reasons": [0] * 100_000}],
            "verdicts[0].reasons: Ensure this field has no more than 50 elements.",
        ),
        ([{"pins": [{}] * 50}] * 1000, "verdicts: The lists in it may hold 10,000 items in all."),
    ],
    ids=["one list", "many lists"],
)
def test_a_review_with_too_many_items_is_told_only_that(api, first, verdicts, detail):
    make_batch([first])
    assignment = take(client := api(first))
    body = submission(assignment) | {"verdicts": verdicts}
    assert ok(send(client, assignment, body), 400)["detail"] == detail

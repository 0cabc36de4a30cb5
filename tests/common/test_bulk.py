from cortex_review.accounts.models import User
from cortex_review.batches.models import Item
from cortex_review.common.bulk import columns_of, id_list, rows_of
from tests.reviews.work import edit, make_batch, review
from tests.support import record


def test_columns_keep_their_rows_together_and_their_nulls(first, second):
    User.objects.filter(pk=first.pk).update(years_of_experience=3, specialty='"🫁\\')
    found = columns_of(User.objects.all(), "pk", "years_of_experience", "specialty", "is_active")
    assert sorted(zip(*found, strict=True)) == [(first.pk, 3, '"🫁\\', True), (second.pk, None, "", True)]
    assert columns_of(User.objects.filter(pk=0), "pk") == columns_of(User.objects.none(), "pk") == [[]]


def test_rows_are_what_values_list_gives(api, first):
    make_batch([first], [record("one"), record("two")])
    review(api(first), answer=edit("Naïve."))
    items = Item.objects.filter(pk__in=id_list(Item.objects.values_list("pk", flat=True))).order_by("pk")
    fields = ("pk", "probability", "known", "record__spans", "record__superseded", "batch__created_at")
    fields += ("resolutions__changes", "resolutions__decided_at", "question__source_id")
    found, expected = rows_of(items, *fields), list(items.values_list(*fields))
    assert len(found) == 2 and found == expected
    assert [list(map(type, row)) for row in found] == [list(map(type, row)) for row in expected]
    assert rows_of(Item.objects.filter(pk__in=id_list([])), *fields) == []

from django.db.models import Q

from cortex_review.accounts.models import User
from cortex_review.common.bulk import columns_of
from cortex_review.common.compiled import compiled


def test_a_compiled_query_is_built_once_and_answers_for_each_calls_own_values(first, second, admin):
    built = []

    @compiled
    def named(ids, name, *, role):
        built.append(role)
        return User.objects.filter(Q(pk__in=ids) | Q(username=name), role=role).order_by("pk")

    assert named([first.pk], "second", role="reviewer") == [first, second]
    assert named([second.pk], "' OR ''='", role="reviewer") == [second]
    assert built == ["reviewer"]
    assert named([], "first", role="reviewer") == [first]
    assert named([first.pk, admin.pk], "second", role="admin") == [admin]
    assert named([first.pk], "", role="reviewer")[0].created_at == first.created_at


def test_columns_keep_their_rows_together_and_their_nulls(first, second):
    User.objects.filter(pk=first.pk).update(years_of_experience=3, specialty='"🫁\\')
    found = columns_of(User.objects.all(), "pk", "years_of_experience", "specialty", "is_active")
    assert sorted(zip(*found, strict=True)) == [(first.pk, 3, '"🫁\\', True), (second.pk, None, "", True)]
    assert columns_of(User.objects.filter(pk=0), "pk") == columns_of(User.objects.none(), "pk") == [[]]

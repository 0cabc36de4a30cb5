from cortex_review.accounts.models import User
from cortex_review.common.bulk import columns_of


def test_columns_keep_their_rows_together_and_their_nulls(first, second):
    User.objects.filter(pk=first.pk).update(years_of_experience=3, specialty='"🫁\\')
    found = columns_of(User.objects.all(), "pk", "years_of_experience", "specialty", "is_active")
    assert sorted(zip(*found, strict=True)) == [(first.pk, 3, '"🫁\\', True), (second.pk, None, "", True)]
    assert columns_of(User.objects.filter(pk=0), "pk") == columns_of(User.objects.none(), "pk") == [[]]

import pytest

from cortex_review.accounts.people import add_person


@pytest.fixture
def judge(db):
    return add_person("judge", "adjudicator")

import pytest

from cortex_review.accounts.credentials import set_password
from tests.accounts.browser import PASSWORD, Browser
from tests.reviews.work import ok


@pytest.fixture
def signed_in(first):
    set_password(first, PASSWORD)
    browser = Browser()
    ok(browser.sign_in("First"))
    return browser

import pytest
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from cortex_review.accounts.credentials import issue_token
from cortex_review.accounts.people import add_person

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slow folders go first, so that no process is left with one when the others have finished."""
    items.sort(
        key=lambda item: item.path.parent.name not in ("browser", "faults", "site", "operations", "stored")
    )


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    """Row ids repeat from test to test, so files named by them must not be shared."""
    settings.HOME = tmp_path / "home"
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path


def _person(name, role):
    @pytest.fixture(name=name)
    def fixture(db):
        return add_person(name, role)

    return fixture


admin = _person("admin", "admin")
first = _person("first", "reviewer")
second = _person("second", "reviewer")
third = _person("third", "reviewer")


@pytest.fixture
def api():
    """api(user) is a client that sends that user's token. api() has no login."""

    def client_of(user=None):
        client = APIClient()
        client.default_format = "json"
        if user:
            client.credentials(HTTP_AUTHORIZATION=f"Token {issue_token(user)}")
        return client

    return client_of

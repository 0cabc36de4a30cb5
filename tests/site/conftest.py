import pytest

from cortex_review.accounts import second_factor
from tests.site.routes import routes, stage


@pytest.fixture
def staged_routes(api, admin, first, second, settings, tmp_path, monkeypatch):
    # Jobs are only queued here, so nothing is sent to it.
    settings.MODEL_URL = "http://model.invalid/v1"
    # A real code would run out while the routes are walked.
    monkeypatch.setattr(second_factor, "validate_totp_code", lambda secret, code: code == "123456")
    settings.SCAN_ROOTS = [str(tmp_path / "scans")]
    return routes(stage(api, admin, first, second, tmp_path / "scans"), tmp_path / "scans")

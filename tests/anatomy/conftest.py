from tests.scans.conftest import folder, viewer  # noqa: F401

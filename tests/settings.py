"""The product's own settings, on a throwaway home. TEST_DATABASE_URL runs the tests on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="cortex-review-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("CORTEX_REVIEW_")]:
    del os.environ[_name]
os.environ.update(
    CORTEX_REVIEW_HOME=_home,
    CORTEX_REVIEW_SECRET_KEY="only-for-tests",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL="",
)

from cortex_review.site.settings import *  # noqa: E402, F403
from cortex_review.site.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads must meet the same locks that they do in use.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    # No test in this process outlives a power cut, so none need wait for the disk.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True

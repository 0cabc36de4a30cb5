"""Gunicorn on a socket that the launcher opened, so that a busy port is reported before anything starts."""

import gc
import os
import sys
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from cortex_review.operations.launcher import end_with_launcher


class Server(BaseApplication):
    def load_config(self) -> None:
        options = {
            "bind": f"fd://{sys.argv[1]}",
            "workers": int(os.environ.get("CORTEX_REVIEW_WEB_PROCESSES") or 2),
            "threads": 6,
            # On macOS, NumPy loads one of the system's frameworks, which must not come before a fork.
            "preload_app": sys.platform != "darwin",
            "graceful_timeout": 2,
            "keepalive": 30,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        application = get_wsgi_application()
        # Imports every view now, so that no reader's first request pays for it.
        get_resolver().resolve("/healthz")
        # What has been loaded is never freed, so the garbage collector can skip it.
        gc.freeze()
        return application


if __name__ == "__main__":
    end_with_launcher()
    Server().run()

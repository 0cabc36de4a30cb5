"""The queues, and upkeep of the broker that is used without Redis, which is a SQLite file."""

import sqlite3
from contextlib import closing, suppress
from typing import Any

from celery import current_app
from django.conf import settings

SCANS, BULK = QUEUES = ("scans", "bulk")
_PREFIX = "sqla+sqlite:///"


def _broker_file() -> str | None:
    url: str = settings.CELERY_BROKER_URL
    return url.removeprefix(_PREFIX) if url.startswith(_PREFIX) else None


def _has_queues(file: str) -> bool:
    with closing(sqlite3.connect(file, timeout=20)) as broker, suppress(sqlite3.OperationalError):
        return {name for (name,) in broker.execute("SELECT name FROM kombu_queue")} >= set(QUEUES)
    return False


def create_broker() -> None:
    """Kombu makes its tables and queues on first use, which two processes must not do at once."""
    if (file := _broker_file()) and not _has_queues(file):
        with current_app.connection_for_write() as connection:
            for name in QUEUES:
                current_app.amqp.queues[name](connection.default_channel).declare()


def poll_often() -> None:
    """A reader may be waiting for a scan, and Kombu looks in the file only once a second."""
    if _broker_file():
        # As a transport option, it would be passed on to SQLAlchemy, which refuses it.
        transport: Any = current_app.connection_for_read().get_transport_cls()
        transport.polling_interval = 0.2


def holds_messages(queue: str) -> bool:
    with current_app.connection_for_write() as connection:
        declared: Any = current_app.amqp.queues[queue](connection.default_channel).queue_declare()
    return bool(declared.message_count)


def clear_delivered() -> None:
    if file := _broker_file():
        with closing(sqlite3.connect(file, timeout=20)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")

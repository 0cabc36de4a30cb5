"""This release's version, and refusing a database that a newer one wrote."""

from collections.abc import Iterable
from importlib.metadata import version

from django.apps import apps
from django.db.migrations.loader import MigrationLoader

from cortex_review.common.errors import UserError

VERSION = version("cortex-review")


def refuse_if_newer(applied: Iterable[tuple[str, str]], loader: MigrationLoader, what: str) -> None:
    """A library may drop its old migrations, so only our own and those of unknown apps count."""
    theirs = {app.label for app in apps.get_app_configs() if not app.name.startswith("cortex_review.")}
    if unknown := sorted(
        key for key in applied if key not in loader.disk_migrations and key[0] not in theirs
    ):
        raise UserError(
            f"{what} was written by a newer CORTEX Review than this one, {VERSION}: it has "
            f"{'.'.join(unknown[0])}. Nothing was changed. Upgrade to use it."
        )

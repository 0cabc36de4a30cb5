"""Importing this module registers the app's tasks."""

from cortex_review.runs.importer import import_run  # noqa: F401

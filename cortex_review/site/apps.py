from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class SiteConfig(AppConfig):
    name = "cortex_review.site"

    def ready(self) -> None:
        # Every process that may queue or run a job needs the Celery app and each app's tasks.
        import_module("cortex_review.site.celery")
        autodiscover_modules("tasks")

from celery import Celery

app = Celery("cortex_review")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()

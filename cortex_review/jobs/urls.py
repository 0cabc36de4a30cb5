from rest_framework.routers import SimpleRouter

from cortex_review.jobs import views

router = SimpleRouter(use_regex_path=False)
router.register("jobs", views.Jobs, "jobs")
urlpatterns = router.urls

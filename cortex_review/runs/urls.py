from rest_framework.routers import SimpleRouter

from cortex_review.runs import views

router = SimpleRouter(use_regex_path=False)
router.register("runs", views.Runs, "runs")
urlpatterns = router.urls

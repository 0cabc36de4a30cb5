from rest_framework.routers import SimpleRouter

from cortex_review.traces import views

router = SimpleRouter(use_regex_path=False)
router.register("datasets", views.Datasets, "datasets")
router.register("imports", views.Imports, "imports")
router.register("records", views.Records, "records")
router.register("scans", views.Scans, "scans")
urlpatterns = router.urls

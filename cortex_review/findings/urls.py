from rest_framework.routers import SimpleRouter

from cortex_review.findings import views

router = SimpleRouter(use_regex_path=False)
router.register("findings", views.Findings, "findings")
router.register("scans", views.ScanFindings, "scan-findings")
router.register("datasets", views.DatasetFindings, "dataset-findings")
urlpatterns = router.urls

from rest_framework.routers import SimpleRouter

from cortex_review.findings import review_views, views

router = SimpleRouter(use_regex_path=False)
router.register("findings", views.Findings, "findings")
router.register("scans", views.ScanFindings, "scan-findings")
router.register("datasets", views.DatasetFindings, "dataset-findings")
router.register("findings-reviews", review_views.FindingsReviews, "findings-reviews")
router.register("findings-disputes", review_views.FindingsDisputes, "findings-disputes")
router.register("findings-lists", review_views.FindingsLists, "findings-lists")
router.register("disputes", review_views.QuickDisputes, "quick-disputes")
urlpatterns = router.urls

from rest_framework.routers import SimpleRouter

from cortex_review.operations import views

router = SimpleRouter(use_regex_path=False)
router.register("datasets", views.DatasetDetail, "datasets")
router.register("batches", views.BatchDetail, "batches")
urlpatterns = router.urls

from rest_framework.routers import SimpleRouter

from cortex_review.reports import views

router = SimpleRouter(use_regex_path=False)
router.register("batches", views.Batches, "batches")
router.register("items", views.ItemList, "items")
urlpatterns = router.urls

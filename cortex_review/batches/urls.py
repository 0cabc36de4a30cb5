from rest_framework.routers import SimpleRouter

from cortex_review.batches import views

router = SimpleRouter(use_regex_path=False)
router.register("batches", views.BatchActions, "batches")
router.register("id-lists", views.IdLists, "id-lists")
router.register("people", views.PersonDetail, "people")
urlpatterns = router.urls

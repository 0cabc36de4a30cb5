from rest_framework.routers import SimpleRouter

from cortex_review.reviews import views

router = SimpleRouter(use_regex_path=False)
router.register("queue", views.Queue, "queue")
router.register("assignments", views.Assignments, "assignments")
router.register("disputes", views.Disputes, "disputes")
router.register("items", views.Items, "items")
router.register("records", views.RecordDetail, "records")
urlpatterns = router.urls

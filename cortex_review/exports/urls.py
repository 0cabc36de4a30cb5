from rest_framework.routers import SimpleRouter

from cortex_review.exports import views

router = SimpleRouter(use_regex_path=False)
router.register("exports", views.Exports, "exports")
urlpatterns = router.urls

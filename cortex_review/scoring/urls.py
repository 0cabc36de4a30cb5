from rest_framework.routers import SimpleRouter

from cortex_review.scoring import views

router = SimpleRouter(use_regex_path=False)
router.register("scoring", views.Scoring, "scoring")
router.register("judges", views.Judges, "judges")
router.register("rubrics", views.Rubrics, "rubrics")
urlpatterns = router.urls

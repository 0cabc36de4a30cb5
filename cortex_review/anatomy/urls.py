from django.urls import path
from rest_framework.routers import SimpleRouter

from cortex_review.anatomy import views

router = SimpleRouter(use_regex_path=False)
router.register("masks", views.MaskViewSet, "masks")
router.register("anatomy-links", views.LinkViewSet, "anatomy-links")
urlpatterns = [
    path("scans/<int:pk>/regions/", views.AnatomyViewSet.as_view({"get": "regions"})),
    path("scans/<int:pk>/locate/", views.AnatomyViewSet.as_view({"get": "locate"})),
    path("scans/<int:pk>/maps/<slug:version>/<slug:part>", views.AnatomyViewSet.as_view({"get": "map"})),
    *router.urls,
]

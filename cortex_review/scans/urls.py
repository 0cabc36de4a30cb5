from django.urls import path
from rest_framework.routers import SimpleRouter

from cortex_review.scans import views

router = SimpleRouter(use_regex_path=False)
router.register("scans", views.ScanImportViewSet, "scans")
urlpatterns = [
    path("scans/<int:pk>/volume/", views.ScanImageViewSet.as_view({"get": "volume"})),
    path("scans/<int:pk>/slabs/<slug:content>/<int:index>", views.ScanImageViewSet.as_view({"get": "chunk"})),
    path(
        "scans/<int:pk>/slices/<slug:plane>/<int:index>.png", views.ScanImageViewSet.as_view({"get": "slice"})
    ),
    path("scans/<int:pk>/preview.png", views.ScanImageViewSet.as_view({"get": "preview"})),
    path("scans/<int:pk>/figures/<str:file>", views.ScanImageViewSet.as_view({"get": "picture"})),
    *router.urls,
]

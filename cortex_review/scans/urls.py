from django.urls import path
from rest_framework.routers import SimpleRouter

from cortex_review.scans import views

router = SimpleRouter(use_regex_path=False)
router.register("scans", views.ScanActions, "scans")
urlpatterns = [
    path("scans/<int:pk>/volume/", views.Pictures.as_view({"get": "volume"})),
    path("scans/<int:pk>/slabs/<slug:content>/<int:index>", views.Pictures.as_view({"get": "slab"})),
    path("scans/<int:pk>/slices/<slug:plane>/<int:index>.png", views.Pictures.as_view({"get": "slice"})),
    path("scans/<int:pk>/preview.png", views.Pictures.as_view({"get": "preview"})),
    path("scans/<int:pk>/figures/<str:file>", views.Pictures.as_view({"get": "figure"})),
    *router.urls,
]

from django.conf import settings
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

from cortex_review.accounts import sign_on
from cortex_review.site import pages

urlpatterns = [
    re_path(r"^healthz/?$", pages.health),
    *(path("api/v1/", include(f"cortex_review.{app}.urls")) for app in settings.FEATURE_APPS),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "api/v1/docs/",
        SpectacularSwaggerSplitView.as_view(
            url_name="schema", content_negotiation_class=DefaultContentNegotiation
        ),
    ),
    path("sign-on/", sign_on.start),
    # allauth finds this address by its name and the provider's id.
    path(
        "sign-on/callback/", sign_on.finish, {"provider_id": sign_on.PROVIDER}, name="openid_connect_callback"
    ),
    re_path(r"^(?:sign-in|welcome)$", pages.sign_in_page),
    re_path(r"^(?!api/|static/)", pages.app_page),
]
handler404 = pages.not_found
handler500 = pages.server_error

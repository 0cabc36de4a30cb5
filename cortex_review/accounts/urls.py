from django.urls import path
from rest_framework.routers import SimpleRouter

from cortex_review.accounts import views

router = SimpleRouter(use_regex_path=False)
router.register("account", views.Account, "account")
router.register("invitations", views.Invitations, "invitations")
router.register("tokens", views.Tokens, "tokens")
router.register("people", views.People, "people")
router.register("events", views.Events, "events")
urlpatterns = [
    path("session/", views.SessionView.as_view()),
    path("session/options/", views.SignInOptions.as_view()),
    *router.urls,
]

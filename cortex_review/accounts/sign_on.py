"""Single sign-on. django-allauth speaks OpenID Connect, and this module decides who is let in."""

import hashlib
import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NoReturn
from urllib.parse import urlencode

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from requests import RequestException

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import Event, User
from cortex_review.accounts.second_factor import has_second_factor
from cortex_review.accounts.sessions import sign_in
from cortex_review.common.errors import UserError
from cortex_review.common.text import storable

PROVIDER = "oidc"
_FAILURES_AN_HOUR = 20
logger = logging.getLogger(__name__)


def _refusal(why: str) -> HttpResponse:
    """`why` is a code that the sign-in page turns into a sentence, so a link cannot put text on it."""
    return HttpResponseRedirect(f"/sign-in?{urlencode({'refused': why})}")


def _failure(cause: str) -> HttpResponse:
    cause = storable(cause[:600])
    logger.warning("A sign-on failed. %s", cause)
    # Anyone can cause a failure, and the audit log is never cleared.
    recent = Event.objects.filter(action="sign_on_failed", at__gt=timezone.now() - timedelta(hours=1))
    if recent.count() < _FAILURES_AN_HOUR:
        log_event(None, "sign_on_failed", settings.OIDC_NAME, cause=cause)
    return _refusal("failed")


def _through(view: Callable[[HttpRequest, str], HttpResponse], request: HttpRequest) -> HttpResponse:
    try:
        return view(request, PROVIDER)
    except RequestException as fault:
        return _failure(f"The provider's configuration cannot be read: {fault}")
    except KeyError as fault:
        return _failure(f"The provider's answer has no {fault}.")


def start(request: HttpRequest) -> HttpResponse:
    return _through(views.login, request)


def finish(request: HttpRequest, **_: str) -> HttpResponse:
    return _through(views.callback, request)


def is_verified(token: dict[str, Any], userinfo: dict[str, Any]) -> bool:
    """Microsoft Entra ID sends no email_verified. Its xms_edov says that the address's domain is verified."""
    claims = token | userinfo
    about_it = [said for said in (token, userinfo) if said.get("email", claims["email"]) == claims["email"]]
    if "email_verified" in claims:
        return claims["email_verified"] is True and any("email_verified" in said for said in about_it)
    return token in about_it and token.get("xms_edov") in (True, "1", "true")


def _person(subject: str, token: dict[str, Any], userinfo: dict[str, Any]) -> User:
    """Finds a person that an admin added: by the claim the first time, and then by the provider's id."""
    issuer = hashlib.sha256(settings.OIDC_URL.encode()).hexdigest()[:16]
    uid = hashlib.sha256(subject.encode(errors="replace")).hexdigest()
    if known := SocialAccount.objects.filter(provider=issuer, uid=uid, user__is_active=True).first():
        return known.user
    if not isinstance(name := (token | userinfo).get(settings.OIDC_CLAIM), str):
        raise UserError(f"the provider sent no {settings.OIDC_CLAIM} claim")
    name = User.normalize_username(storable(name))
    if settings.OIDC_CLAIM == "email" and not is_verified(token, userinfo):
        raise UserError(f"the provider does not say that {name} is verified, by email_verified or xms_edov")
    user = User.objects.filter(username__iexact=name, is_active=True).first()
    # Lookups ignore more than case: to PostgreSQL, a dotless i is an i.
    if not user or user.username.lower() != name.lower():
        raise UserError(f"no active person is called {name}")
    if SocialAccount.objects.filter(provider=issuer, user=user).exists():
        raise UserError(f"{name} is tied to another account there. To untie them, deactivate and reactivate")
    if not has_second_factor(user):
        SocialAccount.objects.create(user=user, provider=issuer, uid=uid)
        log_event(user, "sign_on_linked", user.username)
    return user


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        said = sociallogin.account.extra_data
        try:
            user = _person(sociallogin.account.uid, said.get("id_token", {}), said.get("userinfo", {}))
        except UserError as fault:
            log_event(None, "sign_on_refused", str(fault))
            raise ImmediateHttpResponse(_refusal("unknown")) from None
        if has_second_factor(user):
            log_event(None, "sign_on_refused", f"{user.username} has a second factor here")
            raise ImmediateHttpResponse(_refusal("second_factor"))
        sign_in(request, user, by_provider=True)
        onward = sociallogin.state.get("next")
        raise ImmediateHttpResponse(
            HttpResponseRedirect(onward if url_has_allowed_host_and_scheme(onward, None) else "/")
        )

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, **_: Any
    ) -> NoReturn:
        if exception:
            cause = ": ".join(str(fault) for fault in (exception, exception.__cause__) if fault)
        elif said := request.GET.get("error"):
            cause = f"The provider answered {said}: {request.GET.get('error_description', 'no reason given')}"
        else:
            cause = "The answer was incomplete, came too late, or was meant for another browser."
        raise ImmediateHttpResponse(_failure(cause))

"""OpenID Connect. django-allauth speaks the protocol, and this says whom it lets in."""

import hashlib
from typing import Any, NoReturn
from urllib.parse import urlencode

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from requests import RequestException

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.accounts.second_factor import has_second_factor
from cortex_review.accounts.sessions import sign_in
from cortex_review.core.errors import UserError
from cortex_review.core.text import storable

PROVIDER = "oidc"


def _refusal(why: str) -> HttpResponse:
    """The sign-in page has a sentence for each reason, so that no link can put words on it."""
    return HttpResponseRedirect(f"/sign-in?{urlencode({'refused': why})}")


def start(request: HttpRequest) -> HttpResponse:
    try:
        return views.login(request, PROVIDER)
    except (RequestException, KeyError):
        return _refusal("failed")


def _person(subject: str, claims: dict[str, Any]) -> User:
    """An admin adds people. The claim finds one the first time, and the provider's own id from then on."""
    issuer = hashlib.sha256(settings.OIDC_URL.encode()).hexdigest()[:16]
    uid = hashlib.sha256(subject.encode(errors="replace")).hexdigest()
    if known := SocialAccount.objects.filter(provider=issuer, uid=uid, user__is_active=True).first():
        return known.user
    if not isinstance(name := claims.get(settings.OIDC_CLAIM), str):
        raise UserError(f"the provider sent no {settings.OIDC_CLAIM} claim")
    name = User.normalize_username(storable(name))
    if settings.OIDC_CLAIM == "email" and claims.get("email_verified") is not True:
        raise UserError(f"the provider does not say that {name} is verified")
    user = User.objects.filter(username__iexact=name, is_active=True).first()
    # Lookups ignore more than case: to PostgreSQL, a dotless i is an i.
    if not user or user.username.lower() != name.lower():
        raise UserError(f"no active person is called {name}")
    if SocialAccount.objects.filter(provider=issuer, user=user).exists():
        raise UserError(f"{name} is tied to another account there; deactivating and reactivating unties them")
    if not has_second_factor(user):
        SocialAccount.objects.create(user=user, provider=issuer, uid=uid)
        log_event(user, "sign_on_linked", user.username)
    return user


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        said = sociallogin.account.extra_data
        try:
            user = _person(sociallogin.account.uid, said.get("id_token", {}) | said.get("userinfo", {}))
        except UserError as fault:
            log_event(None, "sign_on_refused", str(fault))
            raise ImmediateHttpResponse(_refusal("unknown")) from None
        if has_second_factor(user):
            raise ImmediateHttpResponse(_refusal("second_factor"))
        sign_in(request, user, by_provider=True)
        onward = sociallogin.state.get("next")
        raise ImmediateHttpResponse(
            HttpResponseRedirect(onward if url_has_allowed_host_and_scheme(onward, None) else "/")
        )

    def on_authentication_error(self, request: HttpRequest, provider: Any, *_: Any, **__: Any) -> NoReturn:
        raise ImmediateHttpResponse(_refusal("failed"))

"""Locking out a user name after too many wrong passwords or codes, which django-axes counts."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest
from rest_framework.exceptions import APIException

from cortex_review.accounts.models import User


class LockedOut(APIException):
    status_code = 429
    default_code = "locked_out"


def check_password(request: HttpRequest, username: str, password: str) -> User | None:
    """Every password is checked here, so that all wrong ones count towards a lockout."""
    user = auth.authenticate(request, username=username, password=password)
    _refuse_if_locked_out(request)
    return user if isinstance(user, User) else None


def count_wrong_code(request: HttpRequest, username: str) -> None:
    auth.user_login_failed.send(__name__, credentials={"username": username}, request=request)
    _refuse_if_locked_out(request)


def _refuse_if_locked_out(request: HttpRequest) -> None:
    if getattr(request, "axes_locked_out", False):
        minutes = settings.AXES_COOLOFF_TIME.seconds // 60
        raise LockedOut(f"Too many wrong passwords or codes. Try again in {minutes} minutes.")


def throttled_name(request: object, credentials: dict[str, str] | None) -> str:
    """User names ignore case, so wrong passwords are counted under one spelling."""
    return (credentials or {}).get("username", "").casefold()


def client_address(request: HttpRequest) -> str | None:
    """Each proxy appends its caller to X-Forwarded-For. The client could forge any earlier entries."""
    hops = request.headers.get("X-Forwarded-For", "").split(",")
    if 0 < settings.PROXIES <= len(hops):
        hop = hops[-settings.PROXIES].strip()
        with suppress(ValueError):
            # Some proxies add the port, which would make every connection a new client.
            host = urlsplit(f"//{hop}").hostname if hop.startswith("[") or hop.count(":") == 1 else hop
            return str(ip_address((host or "").partition("%")[0]))
    return request.META.get("REMOTE_ADDR")

"""A browser's login: starting it, and ending it once nobody has been at that browser for a while."""

import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.base import UpdateError
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.accounts.second_factor import has_second_factor

_SAVE_EVERY_SECONDS = 30


def sign_in(request: HttpRequest, user: User, by_provider: bool = False) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    request.session.update({"active_at": time.time(), "by_provider": by_provider})
    log_event(user, "signed_in", user.username, **({"by": "single sign-on"} if by_provider else {}))


def owes_second_factor(request: HttpRequest, user: User) -> bool:
    """Someone who used single sign-on has met the identity provider's rules instead."""
    required = settings.REQUIRE_SECOND_FACTOR and not request.session.get("by_provider")
    return required and not has_second_factor(user)


def idle_time_out(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Pages poll the server by themselves, so each request says how long the user has been idle."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.IDLE_SECONDS and auth.SESSION_KEY in request.session:
            idle, now = request.headers.get("X-Idle-Seconds", ""), time.time()
            noted = request.session.get("active_at")
            active_at = now - (int(idle[:9]) if idle.isascii() and idle.isdigit() else 0)
            if noted and now - noted > settings.IDLE_SECONDS:
                auth.logout(request)
            elif not noted or active_at - noted > _SAVE_EVERY_SECONDS:
                request.session["active_at"] = active_at
                # Saved here, since Django's own save would turn a good answer into a 400 on a full disk.
                with suppress(UpdateError, DatabaseError):
                    request.session.save()
                request.session.modified = False
        return get_response(request)

    return middleware

"""How a request to the API proves who sent it, and how the API schema describes that."""

from typing import Any

from drf_spectacular import authentication as schemes
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from cortex_review.accounts.credentials import user_of_token
from cortex_review.accounts.models import User
from cortex_review.accounts.sessions import owes_second_factor


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := user_of_token(key):
            return user, None
        raise AuthenticationFailed("This token is unknown, or has been revoked.")


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        found = super().authenticate(request)
        exempt = getattr((request.parser_context or {}).get("view"), "open_before_second_factor", False)
        if found and not exempt and owes_second_factor(request, found[0]):
            raise PermissionDenied(
                "Add a second factor first. Reload the page to do so.", "needs_second_factor"
            )
        return found


class CookieScheme(schemes.SessionScheme):
    target_class = f"{__name__}.SessionAuthentication"


class TokenScheme(schemes.TokenScheme):
    target_class = f"{__name__}.TokenAuthentication"
    name = "token"
    priority = 0

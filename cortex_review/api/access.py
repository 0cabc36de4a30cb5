"""Who is calling, and what they may see. A view is for admins unless it says otherwise."""

from typing import Any, cast

from django.db.models import Exists, OuterRef, Q, QuerySet
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from cortex_review.accounts.credentials import user_of_token
from cortex_review.accounts.models import Role, User
from cortex_review.accounts.sessions import owes_second_factor
from cortex_review.batches.models import Assignment, Item
from cortex_review.scans.models import Scan


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := user_of_token(key):
            return user, None
        raise AuthenticationFailed("This token is unknown, or has been revoked.")


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        found = super().authenticate(request)
        exempt = getattr((request.parser_context or {}).get("view"), "open_before_second_factor", False)
        if found and not exempt and owes_second_factor(request._request, found[0]):
            raise PermissionDenied(
                "Add a second factor first. Reload the page to do so.", "needs_second_factor"
            )
        return found


class CookieScheme(SessionScheme):
    target_class = f"{__name__}.SessionAuthentication"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Token …"}


class IsAdmin(BasePermission):
    message = "Only an admin may do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return isinstance(request.user, User) and request.user.is_admin


class IsAdjudicator(BasePermission):
    message = "Only an adjudicator or an admin may do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return isinstance(request.user, User) and request.user.role != Role.REVIEWER


def caller(request: Request) -> User:
    return cast(User, request.user)


def visible_scans(user: User) -> QuerySet[Scan]:
    """The examinations of a reader's batches, in every reconstruction, and an adjudicator's disputes."""
    if user.is_admin:
        return Scan.objects.all()
    in_their_batches = Assignment.objects.filter(scan=OuterRef("pk"), batch__reviewers=user)
    theirs = Q(Exists(in_their_batches))
    if user.role == Role.ADJUDICATOR:
        theirs |= Q(Exists(Item.objects.filter(scan=OuterRef("pk"), state=Item.State.DISPUTED)))
    same_examination = Scan.objects.filter(theirs, examination=OuterRef("examination"))
    return Scan.objects.filter(Exists(same_examination))

from typing import cast

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from cortex_review.accounts.models import Role, User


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

"""Signing in and out, and one-time links."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.decorators import action
from rest_framework.exceptions import APIException
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cortex_review.accounts import credentials
from cortex_review.accounts.models import Role, User
from cortex_review.accounts.people import has_admin
from cortex_review.accounts.second_factor import accepts_code, has_second_factor
from cortex_review.accounts.sessions import owes_second_factor, sign_in
from cortex_review.api.access import caller
from cortex_review.common.api_errors import error
from cortex_review.common.errors import UserError
from cortex_review.common.validation import validated
from cortex_review.common.views import Resource


def password_field() -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False)


def code_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=40, help_text="From an authenticator app, or a recovery code.", **options
    )


class MeSerializer(serializers.Serializer):
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    pseudonym = serializers.CharField()
    has_password = serializers.BooleanField()
    has_second_factor = serializers.BooleanField()
    owes_second_factor = serializers.BooleanField(
        help_text="This login can do nothing else until it adds one."
    )


class SignInSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=64)
    password = password_field()
    code = code_field(default="", allow_blank=True)


class LinkSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=200)


class WelcomeSerializer(LinkSerializer):
    username = serializers.CharField(max_length=64, default="", allow_blank=True)
    password = password_field()


class InviteeSerializer(serializers.Serializer):
    username = serializers.CharField(
        allow_null=True, help_text="Null on the link that creates the first admin."
    )


class SignInOptionsSerializer(serializers.Serializer):
    provider = serializers.CharField(allow_null=True, help_text="The name of the single sign-on, if any.")


class LockedOut(APIException):
    status_code = 429
    default_code = "locked_out"


def _refuse_if_locked_out(request: Request) -> None:
    if getattr(request._request, "axes_locked_out", False):
        minutes = settings.AXES_COOLOFF_TIME.seconds // 60
        raise LockedOut(f"Too many wrong passwords or codes. Try again in {minutes} minutes.")


def password_holder(request: Request, username: str, password: str) -> User | None:
    """Every check of a password comes here, so that all wrong ones count towards a lockout."""
    user = auth.authenticate(request._request, username=username, password=password)
    _refuse_if_locked_out(request)
    return user if isinstance(user, User) else None


def _me(request: Request, user: User) -> Response:
    own = {name: getattr(user, name) for name in ("username", "role", "pseudonym")}
    by_cookie = auth.SESSION_KEY in request.session
    return Response(
        own
        | {"has_password": user.has_usable_password(), "has_second_factor": has_second_factor(user)}
        | {"owes_second_factor": by_cookie and owes_second_factor(request._request, user)}
    )


class SessionView(APIView):
    open_before_second_factor = True

    def get_permissions(self) -> list[Any]:
        return [IsAuthenticated() if self.request.method == "DELETE" else AllowAny()]

    @extend_schema(responses=MeSerializer, summary="Who is signed in")
    def get(self, request: Request) -> Response:
        # Sets the CSRF cookie, which signing in needs even when every cookie has expired.
        get_token(request._request)
        if request.user.is_authenticated:
            return _me(request, caller(request))
        return error(401, "Sign in first.", "not_authenticated" if has_admin() else "needs_admin")

    @extend_schema(request=SignInSerializer, responses=MeSerializer, summary="Sign in")
    def post(self, request: Request) -> Response:
        SessionAuthentication().enforce_csrf(request)
        given = validated(SignInSerializer, request.data)
        username = User.normalize_username(given["username"])
        if not (user := password_holder(request, username, given["password"])):
            raise UserError("The user name or the password is wrong.")
        if has_second_factor(user):
            if not given["code"]:
                return error(400, "Enter the code from your authenticator app.", "needs_code")
            if not accepts_code(user, given["code"]):
                auth.user_login_failed.send(
                    __name__, credentials={"username": username}, request=request._request
                )
                _refuse_if_locked_out(request)
                return error(400, "That code is wrong, or has been used. Try the next one.", "wrong_code")
        sign_in(request._request, user)
        return _me(request, user)

    @extend_schema(responses={204: None}, summary="Sign out")
    def delete(self, request: Request) -> Response:
        auth.logout(request._request)
        return Response(status=204)


class SignInOptions(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(responses=SignInOptionsSerializer, summary="The ways to sign in")
    def get(self, request: Request) -> Response:
        return Response({"provider": settings.OIDC_NAME if settings.OIDC_URL else None})


class Invitations(Resource):
    """A one-time link is a way to sign in, so these need no login."""

    permission_classes = [AllowAny]
    open_before_second_factor = True

    @extend_schema(request=LinkSerializer, responses=InviteeSerializer, summary="Whose link this is")
    @action(["post"], detail=False)
    def check(self, request: Request) -> Response:
        user = credentials.find_invitation(self.body(LinkSerializer)["secret"]).user
        return Response({"username": user and user.username})

    @extend_schema(request=WelcomeSerializer, responses=MeSerializer, summary="Set a password and sign in")
    @action(["post"], detail=False)
    def accept(self, request: Request) -> Response:
        SessionAuthentication().enforce_csrf(request)
        user = credentials.accept_invitation(**self.body(WelcomeSerializer))
        # A link stands in for a password, not for a second factor, which the sign-in page then asks for.
        if not has_second_factor(user):
            sign_in(request._request, user)
        return _me(request, user)

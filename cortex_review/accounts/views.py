from typing import Any

from django.conf import settings
from django.contrib import auth
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.decorators import action
from rest_framework.exceptions import APIException
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cortex_review.accounts import credentials, second_factor
from cortex_review.accounts.audit import log_event
from cortex_review.accounts.credentials import invite
from cortex_review.accounts.models import Event, Token, User
from cortex_review.accounts.people import add_person, has_admin
from cortex_review.accounts.permissions import caller
from cortex_review.accounts.second_factor import accepts_code, has_second_factor, remove_second_factor
from cortex_review.accounts.serializers import (
    CurrentPasswordSerializer,
    EventActionsSerializer,
    EventFilterSerializer,
    EventSerializer,
    InvitedSerializer,
    InviteeSerializer,
    LinkSerializer,
    MeSerializer,
    NewPasswordSerializer,
    NewPersonSerializer,
    NewSecondFactorSerializer,
    NewTokenSerializer,
    PersonSerializer,
    RecoveryCodesSerializer,
    ResetSerializer,
    SecretSerializer,
    SignInOptionsSerializer,
    SignInSerializer,
    TokenSerializer,
    WelcomeSerializer,
)
from cortex_review.accounts.sessions import owes_second_factor, sign_in
from cortex_review.common.api_errors import error
from cortex_review.common.errors import UserError
from cortex_review.common.validation import validated
from cortex_review.common.views import Resource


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


class Account(Resource):
    permission_classes = [IsAuthenticated]
    open_before_second_factor = True

    @extend_schema(request=NewPasswordSerializer, responses={204: None}, summary="Change your password")
    @action(["post"], detail=False)
    def password(self, request: Request) -> Response:
        given = self.body(NewPasswordSerializer)
        credentials.set_password(user := self._confirmed(given["current"]), given["password"])
        auth.update_session_auth_hash(request._request, user)
        return Response(status=204)

    @extend_schema(request=None, responses=SecretSerializer, summary="A secret for an authenticator app")
    @action(["post"], detail=False, url_path="second-factor/secret")
    def secret(self, request: Request) -> Response:
        return Response(second_factor.new_secret(caller(request)))

    @extend_schema(
        request=NewSecondFactorSerializer, responses=RecoveryCodesSerializer, summary="Add a second factor"
    )
    @action(["post"], detail=False, url_path="second-factor")
    def add_second_factor(self, request: Request) -> Response:
        given = self.body(NewSecondFactorSerializer)
        password = given.pop("current")
        codes = second_factor.add_second_factor(user := self._confirmed(password), **given)
        # A new salt ends the logins that other browsers got with the password alone.
        user.set_password(password)
        user.save(update_fields=["password"])
        auth.update_session_auth_hash(request._request, user)
        return Response({"recovery_codes": codes})

    @extend_schema(
        request=CurrentPasswordSerializer, responses={204: None}, summary="Remove your second factor"
    )
    @action(["post"], detail=False, url_path="second-factor/remove")
    def remove_second_factor(self, request: Request) -> Response:
        user = self._confirmed(self.body(CurrentPasswordSerializer)["current"])
        second_factor.remove_second_factor(user, user)
        return Response(status=204)

    def _confirmed(self, password: str) -> User:
        if password_holder(self.request, caller(self.request).username, password) is None:
            raise UserError("The current password is wrong.")
        return caller(self.request)


class Tokens(Resource):
    permission_classes = [IsAuthenticated]
    queryset = Token.objects.none()
    pagination_class = None

    @extend_schema(responses=TokenSerializer(many=True), summary="Your API tokens")
    def list(self, request: Request) -> Response:
        return Response(TokenSerializer(caller(request).tokens.order_by("pk"), many=True).data)

    @extend_schema(request=None, responses={201: NewTokenSerializer}, summary="Make a token, shown once")
    def create(self, request: Request) -> Response:
        return Response({"token": credentials.issue_token(caller(request))}, status=201)

    @extend_schema(responses={204: None}, summary="Revoke a token")
    def destroy(self, request: Request, pk: int) -> Response:
        get_object_or_404(caller(request).tokens, pk=pk).delete()
        log_event(caller(request), "token_revoked", caller(request).username)
        return Response(status=204)


class People(Resource):
    queryset = User.objects.order_by("-is_active", "username").prefetch_related("authenticator_set")
    pagination_class = None

    @extend_schema(responses=PersonSerializer(many=True), summary="Everyone")
    def list(self, request: Request) -> Response:
        return Response(PersonSerializer(self.get_queryset(), many=True).data)

    @extend_schema(request=NewPersonSerializer, responses={201: InvitedSerializer}, summary="Add someone")
    def create(self, request: Request) -> Response:
        return self._invited(add_person(**self.body(NewPersonSerializer), by=caller(request)))

    @extend_schema(
        request=ResetSerializer,
        responses={201: InvitedSerializer},
        summary="A link that resets their password",
    )
    @action(["post"], detail=True)
    def link(self, request: Request, pk: int) -> Response:
        return self._invited(self.get_object(), **self.body(ResetSerializer))

    @extend_schema(request=None, responses=PersonSerializer, summary="Remove a lost second factor")
    @action(["post"], detail=True, url_path="second-factor/remove")
    def remove_second_factor(self, request: Request, pk: int) -> Response:
        if self.get_object() == caller(request):
            raise UserError("Remove your own under Sign-in and tokens, which asks for your password.")
        remove_second_factor(self.get_object(), caller(request))
        return Response(PersonSerializer(self.get_object()).data)

    def _invited(self, person: User, end_access: bool = False) -> Response:
        site = settings.SITE_URL or self.request.build_absolute_uri("/").rstrip("/")
        link = site + invite(person, caller(self.request), end_access)
        return Response(InvitedSerializer({"person": person, "link": link}).data, status=201)


class Events(Resource):
    queryset = Event.objects.select_related("actor").order_by("-pk")

    @extend_schema(
        parameters=[EventFilterSerializer], responses=EventSerializer(many=True), summary="The audit log"
    )
    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset().filter(**self.query(EventFilterSerializer)), EventSerializer)

    @extend_schema(responses=EventActionsSerializer, summary="The actions that the log holds")
    @action(["get"], detail=False, url_path="actions")
    def kinds(self, request: Request) -> Response:
        return Response(
            {"actions": Event.objects.order_by("action").values_list("action", flat=True).distinct()}
        )

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.db.models import QuerySet
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.authentication import SessionAuthentication
from rest_framework.decorators import action
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cortex_review.accounts import credentials, lockout, second_factor, serializers
from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import Event, Token, User
from cortex_review.accounts.people import add_person, has_admin
from cortex_review.accounts.permissions import caller
from cortex_review.accounts.second_factor import accepts_code, has_second_factor
from cortex_review.accounts.sessions import owes_second_factor, sign_in
from cortex_review.common.api_errors import error
from cortex_review.common.errors import UserError
from cortex_review.common.validation import validated
from cortex_review.common.views import Resource


def _me(request: Request, user: User) -> Response:
    own = {name: getattr(user, name) for name in ("username", "role", "pseudonym")}
    own["has_password"] = user.has_usable_password()
    own["has_second_factor"] = has_second_factor(user)
    own["owes_second_factor"] = auth.SESSION_KEY in request.session and owes_second_factor(request, user)
    return Response(own)


class SessionView(APIView):
    open_before_second_factor = True

    def get_permissions(self) -> list[Any]:
        return [IsAuthenticated() if self.request.method == "DELETE" else AllowAny()]

    @extend_schema(responses=serializers.MeSerializer, summary="Who is signed in")
    def get(self, request: Request) -> Response:
        # Sets the CSRF cookie, which signing in needs even when every cookie has expired.
        get_token(request)
        if request.user.is_authenticated:
            return _me(request, caller(request))
        return error(401, "Sign in first.", "not_authenticated" if has_admin() else "needs_admin")

    @extend_schema(
        request=serializers.SignInSerializer, responses=serializers.MeSerializer, summary="Sign in"
    )
    def post(self, request: Request) -> Response:
        SessionAuthentication().enforce_csrf(request)
        given = validated(serializers.SignInSerializer, request.data)
        username = User.normalize_username(given["username"])
        if not (user := lockout.check_password(request, username, given["password"])):
            raise UserError("The user name or the password is wrong.")
        if has_second_factor(user):
            if not given["code"]:
                return error(400, "Enter the code from your authenticator app.", "needs_code")
            if not accepts_code(user, given["code"]):
                lockout.count_wrong_code(request, username)
                return error(400, "That code is wrong, or has been used. Try the next one.", "wrong_code")
        sign_in(request, user)
        return _me(request, user)

    @extend_schema(responses={204: None}, summary="Sign out")
    def delete(self, request: Request) -> Response:
        auth.logout(request)
        return Response(status=204)


class SignInOptions(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(responses=serializers.SignInOptionsSerializer, summary="The ways to sign in")
    def get(self, request: Request) -> Response:
        return Response({"provider": settings.OIDC_NAME if settings.OIDC_URL else None})


class Invitations(Resource):
    """A one-time link is a way to sign in, so these routes need no login."""

    permission_classes = [AllowAny]
    open_before_second_factor = True

    @extend_schema(
        request=serializers.LinkSerializer,
        responses=serializers.InviteeSerializer,
        summary="Check a one-time link",
    )
    @action(["post"], detail=False)
    def check(self, request: Request) -> Response:
        user = credentials.find_invitation(self.body(serializers.LinkSerializer)["secret"]).user
        return Response({"username": user and user.username})

    @extend_schema(
        request=serializers.WelcomeSerializer,
        responses=serializers.MeSerializer,
        summary="Set a password and sign in",
    )
    @action(["post"], detail=False)
    def accept(self, request: Request) -> Response:
        SessionAuthentication().enforce_csrf(request)
        user = credentials.accept_invitation(**self.body(serializers.WelcomeSerializer))
        # A link replaces the password only. Someone with a second factor is sent to the sign-in page.
        if not has_second_factor(user):
            sign_in(request, user)
        return _me(request, user)


class Account(Resource):
    permission_classes = [IsAuthenticated]
    open_before_second_factor = True

    @extend_schema(
        request=serializers.NewPasswordSerializer, responses={204: None}, summary="Change your password"
    )
    @action(["post"], detail=False)
    def password(self, request: Request) -> Response:
        given = self.body(serializers.NewPasswordSerializer)
        credentials.set_password(user := self._confirmed(given["current"]), given["password"])
        auth.update_session_auth_hash(request, user)
        return Response(status=204)

    @extend_schema(
        request=None, responses=serializers.SecretSerializer, summary="Make a secret for an authenticator app"
    )
    @action(["post"], detail=False, url_path="second-factor/secret")
    def secret(self, request: Request) -> Response:
        return Response(second_factor.new_secret(caller(request)))

    @extend_schema(
        request=serializers.NewSecondFactorSerializer,
        responses=serializers.RecoveryCodesSerializer,
        summary="Add a second factor",
    )
    @action(["post"], detail=False, url_path="second-factor")
    def add_second_factor(self, request: Request) -> Response:
        given = self.body(serializers.NewSecondFactorSerializer)
        password = given.pop("current")
        codes = second_factor.add_second_factor(user := self._confirmed(password), **given)
        # A new salt ends the logins that other browsers got with the password alone.
        user.set_password(password)
        user.save(update_fields=["password"])
        auth.update_session_auth_hash(request, user)
        return Response({"recovery_codes": codes})

    @extend_schema(
        request=serializers.CurrentPasswordSerializer,
        responses={204: None},
        summary="Remove your second factor",
    )
    @action(["post"], detail=False, url_path="second-factor/remove")
    def remove_second_factor(self, request: Request) -> Response:
        user = self._confirmed(self.body(serializers.CurrentPasswordSerializer)["current"])
        second_factor.remove_second_factor(user, user)
        return Response(status=204)

    def _confirmed(self, password: str) -> User:
        if lockout.check_password(self.request, caller(self.request).username, password) is None:
            raise UserError("The current password is wrong.")
        return caller(self.request)


@extend_schema_view(
    list=extend_schema(summary="List your API tokens"), destroy=extend_schema(summary="Revoke a token")
)
class Tokens(ListModelMixin, DestroyModelMixin, Resource):
    permission_classes = [IsAuthenticated]
    queryset = Token.objects.order_by("pk")
    serializer_class = serializers.TokenSerializer
    pagination_class = None

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(user=caller(self.request))

    @extend_schema(
        request=None, responses={201: serializers.NewTokenSerializer}, summary="Make a token, shown once"
    )
    def create(self, request: Request) -> Response:
        return Response({"token": credentials.issue_token(caller(request))}, status=201)

    def perform_destroy(self, instance: Token) -> None:
        instance.delete()
        log_event(instance.user, "token_revoked", instance.user.username)


@extend_schema_view(list=extend_schema(summary="List people"))
class People(ListModelMixin, Resource):
    queryset = User.objects.order_by("-is_active", "username").prefetch_related("authenticator_set")
    serializer_class = serializers.PersonSerializer
    pagination_class = None

    @extend_schema(
        request=serializers.NewPersonSerializer,
        responses={201: serializers.InvitedSerializer},
        summary="Add a person",
    )
    def create(self, request: Request) -> Response:
        return self._invited(add_person(**self.body(serializers.NewPersonSerializer), by=caller(request)))

    @extend_schema(
        request=serializers.ResetSerializer,
        responses={201: serializers.InvitedSerializer},
        summary="Make a link that resets a person's password",
    )
    @action(["post"], detail=True)
    def link(self, request: Request, pk: int) -> Response:
        return self._invited(self.get_object(), **self.body(serializers.ResetSerializer))

    @extend_schema(
        request=None, responses=serializers.PersonSerializer, summary="Remove a lost second factor"
    )
    @action(["post"], detail=True, url_path="second-factor/remove")
    def remove_second_factor(self, request: Request, pk: int) -> Response:
        if self.get_object() == caller(request):
            raise UserError(
                "Remove your own second factor under Sign-in and tokens, which asks for your password."
            )
        second_factor.remove_second_factor(self.get_object(), caller(request))
        return Response(serializers.PersonSerializer(self.get_object()).data)

    def _invited(self, person: User, end_access: bool = False) -> Response:
        site = settings.SITE_URL or self.request.build_absolute_uri("/").rstrip("/")
        link = site + credentials.invite(person, caller(self.request), end_access)
        return Response(serializers.InvitedSerializer({"person": person, "link": link}).data, status=201)


class Events(Resource):
    queryset = Event.objects.select_related("actor").order_by("-pk")

    @extend_schema(
        parameters=[serializers.EventFilterSerializer],
        responses=serializers.EventSerializer(many=True),
        summary="The audit log",
    )
    def list(self, request: Request) -> Response:
        events = self.get_queryset().filter(**self.query(serializers.EventFilterSerializer))
        return self.page(events, serializers.EventSerializer)

    @extend_schema(responses=serializers.EventActionsSerializer, summary="The kinds of action in the log")
    @action(["get"], detail=False, url_path="actions")
    def kinds(self, request: Request) -> Response:
        actions = Event.objects.order_by("action").values_list("action", flat=True).distinct()
        return Response({"actions": actions})

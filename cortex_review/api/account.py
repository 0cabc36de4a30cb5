"""A person's own password, second factor and tokens."""

from django.contrib import auth
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts import credentials, second_factor
from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import Token, User
from cortex_review.api.access import caller
from cortex_review.api.session import code_field, password_field, password_holder
from cortex_review.common.errors import UserError
from cortex_review.common.views import Resource


class CurrentPasswordSerializer(serializers.Serializer):
    current = password_field()


class NewPasswordSerializer(CurrentPasswordSerializer):
    password = password_field()


class SecretSerializer(serializers.Serializer):
    secret = serializers.CharField()
    qr_code = serializers.CharField(help_text="As SVG.")


class NewSecondFactorSerializer(CurrentPasswordSerializer):
    secret = serializers.RegexField(r"^[A-Z2-7]{32}$")
    code = code_field()


class RecoveryCodesSerializer(serializers.Serializer):
    recovery_codes = serializers.ListField(child=serializers.CharField(), help_text="Shown only now.")


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    hint = serializers.CharField()
    created_at = serializers.DateTimeField()


class NewTokenSerializer(serializers.Serializer):
    token = serializers.CharField()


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

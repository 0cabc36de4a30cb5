from django.conf import settings
from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.credentials import invite
from cortex_review.accounts.models import Role, User
from cortex_review.accounts.people import add_person, change_person, set_experience
from cortex_review.accounts.second_factor import remove_second_factor
from cortex_review.api.access import caller
from cortex_review.batches.reviewers import deactivate
from cortex_review.common.errors import UserError
from cortex_review.common.views import Resource


class ExperienceSerializer(serializers.Serializer):
    """For the study report."""

    specialty = serializers.CharField(max_length=100, required=False, allow_blank=True)
    years_of_experience = serializers.IntegerField(min_value=0, max_value=80, required=False, allow_null=True)


class NewPersonSerializer(ExperienceSerializer):
    username = serializers.CharField(max_length=64)
    role = serializers.ChoiceField(Role.values)


class PersonSerializer(NewPersonSerializer):
    id = serializers.IntegerField()
    pseudonym = serializers.CharField(help_text="What exports call them.")
    is_active = serializers.BooleanField()
    has_password = serializers.BooleanField(source="has_usable_password")
    has_second_factor = serializers.SerializerMethodField()
    last_login = serializers.DateTimeField(allow_null=True)

    def get_has_second_factor(self, person: User) -> bool:
        return bool(person.authenticator_set.all())  # type: ignore[attr-defined]


class PersonChangeSerializer(ExperienceSerializer):
    role = serializers.ChoiceField(Role.values, required=False)
    is_active = serializers.BooleanField(required=False)


class ResetSerializer(serializers.Serializer):
    end_access = serializers.BooleanField(
        required=False,
        help_text="End their password, logins and tokens now. "
        "Otherwise the password and logins last until the link is used, and tokens stay.",
    )


class InvitedSerializer(serializers.Serializer):
    person = PersonSerializer()
    link = serializers.CharField(help_text="Sets their password, once, within seven days.")


class People(Resource):
    queryset = User.objects.order_by("-is_active", "username").prefetch_related("authenticator_set")
    pagination_class = None

    @extend_schema(responses=PersonSerializer(many=True), summary="Everyone")
    def list(self, request: Request) -> Response:
        return Response(PersonSerializer(self.get_queryset(), many=True).data)

    @extend_schema(request=NewPersonSerializer, responses={201: InvitedSerializer}, summary="Add someone")
    def create(self, request: Request) -> Response:
        return self._invited(add_person(**self.body(NewPersonSerializer), by=caller(request)))

    @extend_schema(request=PersonChangeSerializer, responses=PersonSerializer, summary="Change or deactivate")
    def partial_update(self, request: Request, pk: int) -> Response:
        person, change = self.get_object(), self.body(PersonChangeSerializer)
        with transaction.atomic():
            if (active := change.pop("is_active", None)) is False:
                deactivate(person, caller(request))
            change_person(person, caller(request), change.pop("role", None), active)
            set_experience(person, caller(request), **change)
        return Response(PersonSerializer(person).data)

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

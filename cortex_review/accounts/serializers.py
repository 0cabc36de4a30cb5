from typing import Any

from rest_framework import serializers

from cortex_review.accounts.models import Event, Role, Token, User
from cortex_review.common.serializers import ModelOutput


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
    owes_second_factor = serializers.BooleanField(help_text="One must be added before anything else.")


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
    username = serializers.CharField(allow_null=True, help_text="Null if the link creates the first admin.")


class SignInOptionsSerializer(serializers.Serializer):
    provider = serializers.CharField(allow_null=True, help_text="The name of the single sign-on, if any.")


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
    recovery_codes = serializers.ListField(child=serializers.CharField(), help_text="Shown only once.")


class TokenSerializer(ModelOutput):
    class Meta:
        model = Token
        fields = ["id", "hint", "created_at"]


class NewTokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class ExperienceSerializer(serializers.Serializer):
    """The study report lists each reader's specialty and years of experience."""

    specialty = serializers.CharField(max_length=100, required=False, allow_blank=True)
    years_of_experience = serializers.IntegerField(min_value=0, max_value=80, required=False, allow_null=True)


class NewPersonSerializer(ExperienceSerializer):
    username = serializers.CharField(max_length=64)
    role = serializers.ChoiceField(Role.values)


class PersonSerializer(NewPersonSerializer):
    id = serializers.IntegerField()
    pseudonym = serializers.CharField(help_text="The person's name in exports.")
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


class EventSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField(allow_null=True, help_text="Null for the command line, or if automatic.")
    automatic = serializers.SerializerMethodField(help_text="True if the app did it by itself.")
    action = serializers.CharField()
    subject = serializers.CharField()
    detail = serializers.DictField()

    def get_automatic(self, event: Event) -> bool:
        return event.action == "work_released" and "idle_days" in event.detail


class EventFilterSerializer(serializers.Serializer):
    action = serializers.CharField(required=False)
    actor = serializers.CharField(required=False, source="actor__username")
    search = serializers.CharField(
        required=False, source="subject__icontains", help_text="Text in the subject."
    )


class EventActionsSerializer(serializers.Serializer):
    actions = serializers.ListField(child=serializers.CharField())

import secrets

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    ADJUDICATOR = "adjudicator"
    ADMIN = "admin"


def new_pseudonym() -> str:
    return f"reader-{secrets.token_hex(4)}"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    username = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=16, choices=Role)
    pseudonym = models.CharField(max_length=32, unique=True, default=new_pseudonym)
    # The study report lists these: for example "Thoracic radiologist", and the years since training.
    specialty = models.CharField(max_length=100, blank=True)
    years_of_experience = models.PositiveSmallIntegerField(null=True)
    is_active = models.BooleanField(default=True)
    # Raising it signs the person out of every browser.
    login_generation = models.PositiveIntegerField(default=0, db_default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    USERNAME_FIELD = "username"
    objects = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_unique_in_any_case")]

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    def get_session_auth_hash(self) -> str:
        """Generation 0 adds nothing to Django's hash, so that an upgrade signs nobody out."""
        return f"{super().get_session_auth_hash()}{self.login_generation or ''}"


class Invitation(models.Model):
    """A one-time link that sets a password. With no user, it creates the first admin."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Token(models.Model):
    """Lets a script act as its user. Only a digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=8)
    created_at = models.DateTimeField(auto_now_add=True)


class Event(models.Model):
    """One line of the audit log. It has no actor if it came from a command, or from someone not signed in."""

    at = models.DateTimeField(auto_now_add=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=40, db_index=True)
    subject = models.CharField(max_length=255)
    detail = models.JSONField(default=dict)

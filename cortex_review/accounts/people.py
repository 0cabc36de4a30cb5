"""Adding people and changing what they may do."""

import re

from allauth.socialaccount.models import SocialAccount
from django.db import IntegrityError, transaction
from django.db.models import F, Q

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import Role, User
from cortex_review.common.errors import Conflict, UserError

_USERNAME = re.compile(r"\w[\w.@+-]{0,63}")


def add_person(username: str, role: str, by: User | None = None, **experience: str | int | None) -> User:
    """Adds someone who cannot sign in until an invitation sets their password."""
    username = User.normalize_username(username.strip())
    if not _USERNAME.fullmatch(username):
        raise UserError("A user name is up to 64 letters, digits and . @ + - _, with no spaces.")
    user = User(username=username, role=role, **experience)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.save()
            log_event(by, "person_added", username, role=role)
    except IntegrityError:
        raise Conflict(f"There is already someone called {username}.") from None
    return user


def find_person(username: str) -> User:
    try:
        return User.objects.get_by_natural_key(User.normalize_username(username))
    except User.DoesNotExist:
        raise UserError(f"There is nobody called {username}. Add them with add_user.") from None


@transaction.atomic
def change_person(user: User, by: User | None, role: str | None = None, active: bool | None = None) -> None:
    # Locking the admins stops two of them from removing each other at the same moment.
    concerned = User.objects.filter(Q(role=Role.ADMIN, is_active=True) | Q(pk=user.pk)).order_by("pk")
    admins = [one for one in concerned.select_for_update(no_key=True) if one.is_admin and one.is_active]
    user.refresh_from_db(fields=["role", "is_active"])
    if admins == [user] and (active is False or role not in (None, Role.ADMIN)):
        raise Conflict(f"{user.username} is the only admin. Make someone else an admin first.")
    if role is not None and role != user.role:
        log_event(by, "role_changed", user.username, before=user.role, after=role)
        user.role = role
    if active is not None and active != user.is_active:
        log_event(by, "person_reactivated" if active else "person_deactivated", user.username)
        user.is_active = active
        end_logins(user)
        SocialAccount.objects.filter(user=user).delete()
    user.save(update_fields=["role", "is_active"])


def end_logins(user: User) -> None:
    """Ends their logins in every browser, their one-time links and their tokens."""
    User.objects.filter(pk=user.pk).update(login_generation=F("login_generation") + 1)
    user.refresh_from_db(fields=["login_generation"])
    user.invitations.all().delete()
    user.tokens.all().delete()


def set_experience(user: User, by: User | None, **experience: str | int | None) -> None:
    if changed := {name: value for name, value in experience.items() if getattr(user, name) != value}:
        User.objects.filter(pk=user.pk).update(**changed)
        user.refresh_from_db(fields=list(changed))
        log_event(by, "experience_changed", user.username, **changed)


def has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()

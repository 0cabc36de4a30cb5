"""Passwords, one-time links and API tokens. A secret is shown once and stored as a digest."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import Invitation, Role, Token, User
from cortex_review.accounts.people import add_person, end_logins, has_admin
from cortex_review.common.errors import UserError

INVITATION_DAYS = 7
_SPENT = "This link has been used or has expired. Ask an admin for a new one."


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _locked(user: User) -> User:
    """Always lock a person's row before their links. Otherwise a deactivation could deadlock."""
    return User.objects.select_for_update(no_key=True).get(pk=user.pk)


@transaction.atomic
def invite(user: User | None, by: User | None = None, end_access: bool = False) -> str:
    """Returns the path of a link that sets the user's password. Their earlier links stop working.

    With `end_access`, so do their current password, their logins and their tokens.
    """
    if user and not _locked(user).is_active:
        raise UserError(f"{user.username} is deactivated. Reactivate them first.")
    if user and end_access:
        user.set_unusable_password()
        user.save(update_fields=["password"])
        end_logins(user)
        log_event(by, "access_ended", user.username)
    secret = secrets.token_urlsafe(24)
    Invitation.objects.filter(user=user).delete()
    expiry = timezone.now() + timedelta(days=INVITATION_DAYS)
    Invitation.objects.create(user=user, digest=_digest(secret), expires_at=expiry)
    if user:
        log_event(by, "link_made", user.username)
    # A fragment is never sent to the server, so the secret stays out of access logs.
    return f"/welcome#{secret}"


def find_invitation(secret: str) -> Invitation:
    invitation = Invitation.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now()).first()
    if invitation is None or (invitation.user is None and has_admin()):
        raise UserError(_SPENT)
    return invitation


@transaction.atomic
def accept_invitation(secret: str, password: str, username: str = "") -> User:
    invitation = find_invitation(secret)
    invitee = _locked(invitation.user) if invitation.user else None
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise UserError(_SPENT)
    user = invitee or add_person(username, Role.ADMIN)
    set_password(user, password)
    return user


@transaction.atomic
def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as fault:
        raise UserError(" ".join(fault.messages)) from None
    user.set_password(password)
    user.save(update_fields=["password"])
    user.invitations.all().delete()
    log_event(user, "password_set", user.username)


def issue_token(user: User) -> str:
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=_digest(secret), hint=secret[:6])
    log_event(user, "token_made", user.username)
    return secret


def user_of_token(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()

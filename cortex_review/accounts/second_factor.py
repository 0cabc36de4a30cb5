"""Codes from an authenticator app, and recovery codes for when it is lost, kept by django-allauth."""

from typing import Any

from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret, validate_totp_code
from django.db import transaction

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import Conflict, UserError

# A code is also accepted half a minute early or late, so this many can be valid at once.
_VALID_AT_ONCE = 3


def has_second_factor(user: User) -> bool:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists()


def new_secret(user: User) -> dict[str, Any]:
    """The secret is not stored until a correct code shows that the person's app has it."""
    secret, adapter = generate_totp_secret(), get_adapter()
    return {"secret": secret, "qr_code": adapter.build_totp_svg(adapter.build_totp_url(user, secret))}


@transaction.atomic
def add_second_factor(user: User, secret: str, code: str) -> list[str]:
    """Returns the recovery codes."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if has_second_factor(user):
        raise Conflict("You have a second factor already. Remove it first.")
    TOTP.activate(user, secret)
    if not accepts_code(user, code):
        raise UserError("That code is wrong. Check that your phone's clock is right, and try the next one.")
    log_event(user, "second_factor_added", user.username)
    return list(RecoveryCodes.activate(user).get_unused_codes())


def remove_second_factor(user: User, by: User | None) -> None:
    if Authenticator.objects.filter(user=user).delete()[0]:
        log_event(by, "second_factor_removed", user.username)


@transaction.atomic
def accepts_code(user: User, code: str) -> bool:
    """Each code works once. allauth remembers used codes in one process only, so the row stores them."""
    code = "".join(filter("0123456789".__contains__, code))
    held = {one.type: one for one in Authenticator.objects.select_for_update().filter(user=user)}
    app, recovery = held.get(Authenticator.Type.TOTP), held.get(Authenticator.Type.RECOVERY_CODES)
    used = app.data.get("used", []) if app else []
    if app and code not in used and validate_totp_code(app.data["secret"], code):
        app.data["used"] = [code, *used][:_VALID_AT_ONCE]
        app.save(update_fields=["data"])
        return True
    if recovery and recovery.wrap().validate_code(code):
        log_event(user, "recovery_code_used", user.username)
        return True
    return False

"""What is served outside the API: the UI's one page, and the health check."""

import secrets
import sys
from urllib.parse import urlencode

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from cortex_review.accounts.models import User
from cortex_review.common.outages import outage
from cortex_review.site.headers import policy


@require_safe
@ensure_csrf_cookie
def sign_in_page(request: HttpRequest) -> HttpResponse:
    page = settings.UI_FOLDER / "index.html"
    if not page.exists():
        return HttpResponse(
            "The UI has not been built. Run: make install", status=503, content_type="text/plain"
        )
    # Mantine writes style sheets from script, and marks them with this.
    nonce = secrets.token_urlsafe(16)
    headers = {"Content-Security-Policy": policy(f"'nonce-{nonce}'")}
    return HttpResponse(page.read_bytes().replace(b"STYLE_NONCE", nonce.encode()), headers=headers)


def app_page(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return sign_in_page(request)
    onward = "" if request.path == "/" else "?" + urlencode({"next": request.get_full_path()})
    return HttpResponseRedirect(f"/sign-in{onward}")


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        User.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse({"detail": "There is nothing at this address.", "code": "not_found"}, status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    if cause := outage(sys.exception()):
        return JsonResponse({"detail": f"{cause} Try again shortly.", "code": "unavailable"}, status=503)
    return JsonResponse(
        {"detail": "The server failed. Its log has the details.", "code": "error"}, status=500
    )

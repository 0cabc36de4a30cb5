from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

View = Callable[[HttpRequest], HttpResponse]

_POLICY = (
    "default-src 'self'; style-src 'self' {styles}; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def policy(styles: str = "") -> str:
    """Nothing is third-party, and no script is inline. `styles` names the inline styles that are allowed."""
    return _POLICY.format(styles=styles).replace(" ;", ";")


def guarded(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return HttpResponseBadRequest(
                "CORTEX Review does not know this address as its own. "
                "Set CORTEX_REVIEW_URL to it, or add its host to CORTEX_REVIEW_ALLOWED_HOSTS.",
                content_type="text/plain",
            )
        response = get_response(request)
        # Swagger UI cannot mark its styles as its own.
        styles = "'unsafe-inline'" if request.path == "/api/v1/docs/" else ""
        response.setdefault("Content-Security-Policy", policy(styles))
        # Scans and traces are not left in the browser's cache on a shared workstation.
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware

import json

import pytest

from tests.reviews.work import make_batch, refusal
from tests.site.routes import ADMIN, UPLOADS, attempt

ODD = [None, "a\0b", "\ud800", "🫁" * 300, -1, 2**63, 10**400, 1e308, True, [[]], {"a": 1}]
BODIES = [b"", b"null", b"7", b'"text"', b"[]", b"[{}]", b"{", b"\xff", b'{"a": NaN}', b"[" * 2000]


@pytest.fixture
def faults(api, admin, first):
    """Collects each answer that is a failure of the server, or an error in another shape than the API's."""
    clients, found = {True: api(admin), False: api(first)}, []
    for client in clients.values():
        client.raise_request_exception = False

    def check(route, refused=False, **raw):
        response = attempt(clients[route.who == ADMIN], route, **raw)
        status = response.status_code
        shaped = status < 400 or set(json.loads(response.body)) == {"detail", "code"}
        if status >= 500 or not shaped or (refused and status < 400):
            found.append(
                (route.method, route.path[:50], str(raw)[:300], status, str(response.exc_info)[:200])
            )

    check.found = found
    return check


def spoiled(value):
    """Copies of a body with one value, at any depth, replaced by an odd one."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: other} for other in [*ODD, *spoiled(inner)])
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in [*ODD, *spoiled(value[0])])


@pytest.mark.slow
def test_no_odd_value_in_a_body_fails_the_server(staged_routes, faults):
    for route in staged_routes:
        if route.method != "get" and route.pattern not in UPLOADS:
            for body in spoiled(route.body):
                faults(route, data=json.dumps(body), content_type="application/json")
    assert faults.found == []


def test_no_odd_value_in_an_address_fails_the_server(staged_routes, faults):
    for route in staged_routes:
        if route.method == "get":
            for name in route.body or ():
                for odd in ("a\0b", "-1", "9" * 30, "nan", "1e999", "²", "🫁"):
                    faults(route, data=route.body | {name: odd})
        for name in ("{pk}", "{index}"):
            if name in route.pattern:
                parts = zip(route.pattern.split("/"), route.path.split("/"), strict=True)
                path = "/".join(
                    part.replace(name, "9" * 30) if name in part else real for part, real in parts
                )
                faults(route._replace(path=path), refused=True)
    assert faults.found == []


def test_a_body_that_is_not_a_json_object_is_refused(staged_routes, faults):
    for route in staged_routes:
        if route.method != "get" and route.body:
            may_be_empty = route.method == "patch" or route.pattern.endswith("/next/")
            for body in BODIES:
                faults(route, bool(body) or not may_be_empty, data=body, content_type="application/json")
            for kind in ("application/x-www-form-urlencoded", "multipart/form-data", "text/plain"):
                faults(route, refused=True, data="a=1&b=%00", content_type=kind)
    assert faults.found == []


def test_an_oversized_body_is_refused(api, admin):
    assert refusal(api(admin).post("/api/v1/people/", {"username": "a" * 4_000_001})) == (413, "too_large")


@pytest.mark.parametrize("kind", ["", "application/json", "application/x-www-form-urlencoded"])
def test_next_needs_no_body_whatever_the_content_type(api, first, kind):
    make_batch([first])
    assert api(first).generic("POST", "/api/v1/assignments/next/", CONTENT_TYPE=kind).status_code == 200


@pytest.mark.parametrize("header", ["Token", "Token a b", "Token é", "Token \0", "Bearer a"])
def test_an_odd_token_is_no_login(api, db, header):
    assert api().get("/api/v1/queue/", HTTP_AUTHORIZATION=header).status_code == 401

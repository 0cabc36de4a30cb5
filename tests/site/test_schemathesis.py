"""Requests that Schemathesis makes up from the schema, valid and not. TEST_EXAMPLES asks for more."""

import os
import re

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from cortex_review.accounts.credentials import issue_token
from tests.site.routes import ADJUDICATOR, ADMIN

EXAMPLES = int(os.environ.get("TEST_EXAMPLES", 4))


@pytest.mark.slow
def test_none_fails_the_server(staged_routes, admin, first, request):
    # The server would close the connection, and with it the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
        request.addfinalizer(lambda signal=signal: signal.connect(close_old_connections))
    tokens = {person: {"Authorization": f"Token {issue_token(person)}"} for person in (admin, first)}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application(), headers=tokens[admin])
    routes = {(one.method, one.pattern.replace("{pk}", "{id}")): one for one in staged_routes}
    statuses, failures = [], []
    csrf = {"X-CSRFToken": "a" * 32}
    for operation in (one.ok() for one in schema.get_all_operations()):
        route = routes[operation.method.lower(), operation.path.removeprefix("/api/v1/")]
        # With made-up ids, nearly every answer would be a 404.
        real = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+?)", operation.path), f"/api/v1/{route.path}")

        def send(case, real=real, route=route):
            case.path_parameters = real.groupdict()
            headers = tokens[admin if route.who in (ADMIN, ADJUDICATOR) else first] | csrf
            with transaction.atomic():
                answer = case.call(headers=headers, cookies={"csrftoken": "a" * 32})
                transaction.set_rollback(True)
            statuses.append(answer.status_code)
            if answer.status_code >= 500:
                failures.append((operation.label, case.query, case.body))  # noqa: B023

        takes_input = operation.body or operation.query
        for mode in GenerationMode if takes_input else [GenerationMode.POSITIVE]:
            limits = settings(
                max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
            )
            limits(given(operation.as_strategy(generation_mode=mode))(lambda case: send(case)))()
    assert failures == []
    assert {200, 201, 202, 400} <= set(statuses)

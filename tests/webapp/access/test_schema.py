"""schemathesis makes up requests from the API's schema, and sends them to it in this process."""

import re

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.webapp.access.routes import PARAMETER, all_calls
from webapp.accounts.models import ApiToken

IN_BRACES = re.compile(r"\{(\w+)\}")
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
# A few for each of some 200 operations; `--hypothesis-profile thorough` gives 40 each.
EXAMPLES = settings().max_examples // 50


@pytest.fixture
def application():
    """Like Django's test client, it must leave open the connection that holds the test's rows.

    Using that client meanwhile would connect the signals again.
    """
    for signal in signals.request_started, signals.request_finished:
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in signals.request_started, signals.request_finished:
        signal.connect(close_old_connections)


def try_out(operation, path_parameters, token):
    # Ids that were made up would only ever find a 404.
    valid = operation.as_strategy(path_parameters=path_parameters)
    invalid = operation.as_strategy(GenerationMode.NEGATIVE, path_parameters=path_parameters)
    takes_input = bool(operation.body or operation.query)

    @settings(
        max_examples=EXAMPLES if takes_input else 1,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    @given(valid | invalid if takes_input else valid)
    def send(case):
        case.path_parameters = path_parameters
        with transaction.atomic():
            case.call_and_validate(headers={"Authorization": f"Token {token}"}, checks=CHECKS)
            transaction.set_rollback(True)

    send()


def test_the_api_never_fails_and_answers_as_its_schema_says(cast, application, subtests):
    tokens = {who: ApiToken.issue(cast.people[who], "test")[1] for who in ("owner", "admin")}
    address = "/api/v1/schema/"
    schema = schemathesis.openapi.from_wsgi(
        address,
        application,
        headers={"Authorization": f"Token {tokens['owner']}"},
        config=schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}}),
    )
    # The schema has names of its own for the parameters.
    paths = {IN_BRACES.sub("*", path): path for path in schema.raw_schema["paths"]}
    for route, method, least in all_calls():
        if route.is_api and route.pattern != address:
            path = paths[PARAMETER.sub("*", route.pattern)]
            names, values = IN_BRACES.findall(path), route.values(cast.ours).values()
            token = tokens.get(least, tokens["owner"])
            with subtests.test(f"{method} {path}"):
                try_out(schema[path][method], dict(zip(names, values, strict=True)), token)

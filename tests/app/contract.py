"""A client that checks every answer of the API against the OpenAPI description."""

import json
import re
from functools import cache

import jsonschema_rs
from rest_framework.test import APIClient

from mastering.site.openapi import describe


class CheckedClient(APIClient):
    def request(self, **given):
        response = super().request(**given)
        route = re.sub(r"<\w+:(\w+)>", r"{\1}", f"/{_route_of(response)}")
        if operation := describe()["paths"].get(route, {}).get(given["REQUEST_METHOD"].lower()):
            _check(operation, response)
        return response


def _route_of(response):
    match = response.wsgi_request.resolver_match
    return match.route if match else ""


def _check(operation, response):
    name, answers, status = operation["operationId"], operation["responses"], response.status_code
    assert status >= 400 or str(status) in answers, f"{name} does not declare {status}"
    declared = answers.get(str(status), answers["default"]).get("content", {})
    if "application/json" in declared:
        validator = _validator(json.dumps(declared["application/json"]["schema"]))
        faults = [f"{x.instance_path}: {x.message}" for x in validator.iter_errors(response.json())]
        assert not faults, f"{name} answers otherwise than it declares: {faults[:5]}"


@cache
def _validator(schema):
    """The description leaves room for later fields. Here a field that it lacks is a fault."""
    components = describe()["components"]["schemas"]
    closed = {
        name: {"additionalProperties": False, **each} if "properties" in each else each
        for name, each in components.items()
    }
    whole = json.loads(schema) | {"components": {"schemas": closed}}
    return jsonschema_rs.Draft202012Validator(whole, validate_formats=True)

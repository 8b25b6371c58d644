"""Executes each query against GitHub's published schema, so that a wrong field or argument fails."""

import time
from functools import cache

from graphql import build_schema, execute_sync, parse, validate

from tests import needs
from tests.standin.nodes import Missing, root
from tests.standin.server import Response, route

SCHEMA_FILE = "@octokit/graphql-schema/schema.graphql"


def spent_points():
    budget = {"remaining": 0, "reset": int(time.time()) + 3600, "resource": "graphql"}
    error = {"type": "RATE_LIMITED", "message": "API rate limit exceeded"}
    return Response(200, {"errors": [error]}, {f"x-ratelimit-{name}": value for name, value in budget.items()})


@cache
def _schema():
    return build_schema(needs.npm_file(SCHEMA_FILE).read_text(encoding="utf-8"), assume_valid=True, no_location=True)


@cache
def _checked(query):
    document = parse(query)
    return document, validate(_schema(), document)


@route("POST", "/graphql")
def run_query(github, request):
    document, problems = _checked(request.json["query"])
    if problems:
        return {"errors": [problem.formatted for problem in problems]}
    data = root(github, github.tokens[request.token])
    result = execute_sync(_schema(), document, data, variable_values=request.json.get("variables"))
    errors = [
        error.formatted | ({"type": "NOT_FOUND"} if isinstance(error.original_error, Missing) else {})
        for error in result.errors or ()
    ]
    budget = {"limit": 5000, "remaining": 4321, "reset": int(time.time()) + 3600, "resource": "graphql"}
    headers = {f"x-ratelimit-{name}": value for name, value in budget.items()}
    return Response(200, {"data": result.data} | ({"errors": errors} if errors else {}), headers)

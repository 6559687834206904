"""GitHub's OpenAPI description (npm: @octokit/openapi), found in the folder that TEST_NPM names."""

import functools
import json
import os
import re
from pathlib import Path

import jsonschema


@functools.cache
def load():
    path = Path(os.environ.get("TEST_NPM", os.devnull), "node_modules/@octokit/openapi/generated/api.github.com.json")
    return json.loads(path.read_bytes()) if path.exists() else None


@functools.cache
def _operation(method, path):
    for template, operations in load()["paths"].items():
        if method in operations and re.fullmatch(re.sub(r"\{[^}]+\}", "[^/]+", template), path):
            return operations[method]
    return None


def faults(request):
    """How a request departs from the description."""
    if not (operation := _operation(request.method.lower(), request.path)):
        return [f"no such operation: {request.method} {request.path}"]
    shared = load()["components"]["parameters"]
    known = {shared.get(one.get("$ref", "").rpartition("/")[2], one)["name"] for one in operation["parameters"]}
    found = [f"no such parameter: {name}" for name in request.query if name not in known]
    wanted = operation.get("requestBody", {})
    if request.body is None:
        return found + ["no body"] * wanted.get("required", False)
    schema = {**wanted["content"]["application/json"]["schema"], "components": load()["components"]}
    found += [error.message for error in jsonschema.Draft4Validator(schema).iter_errors(request.body)]
    found += [f"no such field: {name}" for name in request.body if name not in schema["properties"]]
    if len(request.body.get("output", {}).get("annotations", ())) > 50:
        found.append("over 50 annotations")
    return found

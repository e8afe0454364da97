"""Lists the commands, flags and routes of whichever release is on the import path, one string for each."""

import io
import json
import re
import runpy
import sys
from contextlib import redirect_stdout, suppress


def commands(*words):
    """Walk the help of the command line. That changes the signal handlers, so it needs a process of its own."""
    sys.argv = ["babyagi-local", *words, "--help"]
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        runpy.run_module("babyagi_loop", run_name="__main__")
    options, _, below = printed.getvalue().partition("\nOptions:")[2].partition("\nCommands:")
    found = [" ".join(words)] if words else []
    for names in re.findall(r"^  (-\S+(?: /? ?-\S+)*)", options, re.MULTILINE):
        found += [" ".join([*words, flag]) for flag in re.findall(r"-[\w-]+", names)]
    for name in re.findall(r"^  (\S+)", below, re.MULTILINE):
        found += commands(*words, name)
    return found


def routes(openapi):
    """Each route, and each of its parameters and of the fields of its request."""

    def fields(schema):
        if reference := schema.get("$ref"):
            schema = openapi["components"]["schemas"][reference.rpartition("/")[2]]
        for choice in schema.get("anyOf", []):
            yield from fields(choice)
        for name, inner in schema.get("properties", {}).items():
            yield name
            yield from (f"{name}.{field}" for field in fields(inner))

    found = []
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            names = [*(parameter["name"] for parameter in operation.get("parameters", [])), *fields(body)]
            found += [f"{method.upper()} {path} {name}".strip() for name in ["", *names]]
    return found


if __name__ == "__main__":
    print(json.dumps(commands()))

"""The released public surface, pinned in surface.json. Additions pass; a change that breaks a caller fails.

At a release, pin what was added: python tests/api/test_surface.py
"""

import asyncio
import dis
import inspect
import json
import os
import re
import sys
import tempfile
import types
import typing
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts
from mcp import Client, StdioServerParameters
from pydantic import BaseModel
from typer.main import get_command

import drp
from drp._cli import app
from drp._server.app import make_app
from drp._settings import Settings

SNAPSHOT = Path(__file__).with_name("surface.json")


def field(kinds=(), required=False):
    """Describe something that callers read. A new type would surprise them."""
    entry = {"types": sorted(set(kinds)), "required": required}
    return {key: value for key, value in entry.items() if value}


def argument(kinds=(), required=False, position=None):
    """Describe something that callers pass. It may come to accept more types."""
    entry = field(kinds, required) | {"input": True}
    if position:
        entry["position"] = position
    return entry


def schema_items(path, schema, describe, definitions=None, required=False, ancestors=()):
    """Yield each field path and enum value of a JSON schema. References are followed, so no class is named."""
    definitions = definitions or schema.get("$defs", {})
    variants = list(alternatives(schema, definitions))
    kinds = [" ".join(filter(None, [variant.get("type", "any"), variant.get("format")])) for variant in variants]
    yield path, describe(kinds, required)
    for variant in variants:
        if variant in ancestors:
            continue
        values = [variant["const"]] if "const" in variant else variant.get("enum", [])
        for value in values:
            yield f"{path} = {value}", {}
        children = {f".{name}": child for name, child in variant.get("properties", {}).items()}
        children |= {f"[{index}]": child for index, child in enumerate(variant.get("prefixItems", []))}
        children |= {"[]": variant.get("items"), "{}": variant.get("additionalProperties")}
        for child in variant.get("patternProperties", {}).values():
            children["{}"] = child
        for step, child in children.items():
            if isinstance(child, dict):
                is_required = step.removeprefix(".") in variant.get("required", [])
                yield from schema_items(path + step, child, describe, definitions, is_required, (*ancestors, variant))


def alternatives(schema, definitions):
    if "$ref" in schema:
        yield from alternatives(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    elif union := schema.get("anyOf") or schema.get("oneOf"):
        for member in union:
            yield from alternatives(member, definitions)
    else:
        yield schema


def type_names(annotation):
    """Return the members of a union, without their modules' names."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    members = typing.get_args(annotation) if is_union else [annotation]
    return [re.sub(r"(?:\w+\.)+", "", inspect.formatannotation(member)) for member in members]


def function_items(path, function):
    hints = typing.get_type_hints(function)
    yield path, field(type_names(hints["return"]))
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for number, parameter in enumerate(parameters, 1):
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = typing.get_args(hints[parameter.name])
            for name, hint in typing.get_type_hints(options).items():
                yield f"{path}.{name}", argument(type_names(hint), name in options.__required_keys__)
        else:
            position = None if parameter.kind is parameter.KEYWORD_ONLY else number
            is_required = parameter.default is parameter.empty
            yield f"{path}.{parameter.name}", argument(type_names(hints[parameter.name]), is_required, position)


def class_items(path, cls):
    if issubclass(cls, BaseModel):
        yield from schema_items(path, cls.model_json_schema(mode="serialization"), field)
    else:
        yield path, {}
    if issubclass(cls, Exception):
        for base in cls.__mro__[1:]:
            yield f"{path} is a {base.__name__}", {}
    members = dict(vars(cls))
    if "__init__" in members:
        members |= {step.argval: None for step in dis.get_instructions(cls.__init__) if step.opname == "STORE_ATTR"}
    for name, member in members.items():
        if name.startswith(("_", "model_")):
            continue
        if inspect.isfunction(member):
            yield from function_items(f"{path}.{name}", member)
        else:
            yield f"{path}.{name}", {}


def python_items():
    for name in drp.__all__:
        value = getattr(drp, name)
        describe = class_items if inspect.isclass(value) else function_items
        yield from describe(f"drp.{name}", value)
        if inspect.iscoroutinefunction(value):
            yield f"drp.{name} is async", {}


def cli_items(path="drp", command=None):
    command = command or get_command(app)
    yield path, {}
    position = 0
    for parameter in command.params:
        kinds = type_names(parameter.type_descriptor.annotation)
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter.param_type_name == "argument":
            position += 1
            names = [f"<{position}>"]
        for name in names:
            yield f"{path} {name}", argument(kinds, parameter.required)
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from cli_items(f"{path} {name}", subcommand)


def route_items():
    web_app = make_app(None)
    for route in iter_route_contexts(web_app.routes):
        for method in route.methods or ["GET"]:
            yield f"{method} {route.path}", {}
    openapi = web_app.openapi()
    definitions = openapi["components"]["schemas"]
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            for each in operation.get("parameters", []):
                name = f"{route} {each['name']}"
                yield from schema_items(name, each["schema"], argument, definitions, each["required"])
            if body := operation.get("requestBody"):
                schema = body["content"]["application/json"]["schema"]
                yield from schema_items(f"{route} body", schema, argument, definitions, body.get("required", False))


def mcp_items():
    async def list_tools(folder):
        arguments = ["-c", "from drp._cli import main; main()", "mcp", "--vault", folder, "--sources", "vault"]
        variables = os.environ | {"DRP_HOME": f"{folder}/.home"}
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=variables)) as client:
            return await client.list_tools()

    with tempfile.TemporaryDirectory() as folder:
        listing = asyncio.run(list_tools(folder))
    for tool in listing.tools:
        yield from schema_items(tool.name, tool.input_schema, argument)


def settings_items():
    return schema_items("settings", Settings.model_json_schema(), argument)


PARTS = {"python": python_items, "cli": cli_items, "routes": route_items, "mcp": mcp_items, "settings": settings_items}


def breaking_changes(released, current):
    """Yield a message for each change that would break a caller of the released surface."""
    for name, old in released.items():
        if name not in current:
            yield f"{name} was removed or renamed"
            continue
        new = current[name]
        old_types, new_types = set(old.get("types", [])), set(new.get("types", []))
        is_widened = old.get("input") and old_types < new_types
        if old_types != new_types and not is_widened:
            yield f"{name} was retyped from {sorted(old_types)} to {sorted(new_types)}"
        if new.get("required") and not old.get("required"):
            yield f"{name} was made required"
        if "position" in old and old["position"] != new.get("position"):
            yield f"{name} is no longer argument {old['position']}"
    for name, new in current.items():
        parent = re.sub(r"[. ][^. ]+$", "", name)
        if name not in released and parent in released and new.get("input") and new.get("required"):
            yield f"{name} is a new argument that is required"


@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_broken(part):
    released = json.loads(SNAPSHOT.read_text(encoding="utf-8"))[part]
    changes = list(breaking_changes(released, dict(PARTS[part]())))
    assert not changes, "\n".join(changes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"f.new": argument(["int"]), "g": {}, "g.new": argument(["int"], True), "R.new": field(["int"], True)}, None),
        ({"f.a": argument(["int", "str"], position=1)}, None),
        ({"R.a": None, "R.b": field(["int"])}, "R.a was removed or renamed"),
        ({"R.a": field(["int", "null"])}, "R.a was retyped from ['int'] to ['int', 'null']"),
        ({"f.a": argument(["str"], position=1)}, "f.a was retyped from ['int'] to ['str']"),
        ({"R.a": field(["int"], True)}, "R.a was made required"),
        ({"f.a": argument(["int"])}, "f.a is no longer argument 1"),
        ({"f.b": argument(["int"], True)}, "f.b is a new argument that is required"),
    ],
)
def test_additions_pass_and_a_break_is_named(change, message):
    released = {"f": {}, "f.a": argument(["int"], position=1), "R": {}, "R.a": field(["int"])}
    current = {name: entry for name, entry in (released | change).items() if entry is not None}
    assert list(breaking_changes(released, current)) == ([message] if message else [])


if __name__ == "__main__":
    sections = []
    for part, items in PARTS.items():
        lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(dict(items()).items())]
        sections.append(f' "{part}": {{\n' + ",\n".join(lines) + "\n }")
    SNAPSHOT.write_text("{\n" + ",\n".join(sections) + "\n}\n", encoding="utf-8")

"""docs/reference.md is made from the code. Run this file to write it anew."""

from pathlib import Path

from typer.main import get_command

from drp._cli import app
from drp._settings import Settings

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
OPENING = """# Reference

Every command and setting. `python tests/manual/test_reference.py` writes this page from the code.
[Usage](usage.md) has the exit statuses, and says what the main settings are for.
"""


def cell(text):
    return " ".join(str(text).split()).replace("|", "\\|")


def command_lines(name, command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    usage = "".join(f" {each.name.upper()}" if each.required else f" [{each.name.upper()}]" for each in arguments)
    yield f"\n### `{name}{usage}`\n\n{cell(command.help or command.short_help)}"
    if shown := [each for each in command.params if not getattr(each, "hidden", False)]:
        yield "\n| Argument | Meaning |\n| --- | --- |"
    for each in shown:
        names = [each.name.upper()] if each in arguments else [*each.opts, *each.secondary_opts]
        value = f" {each.metavar}" if each.metavar and each not in arguments else ""
        yield f"| `{cell(', '.join(names) + value)}` | {cell(each.help or '')} |"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from command_lines(f"{name} {child_name}", child)


def shown_default(value):
    if isinstance(value, dict):
        value = [f"{name}={each}" for name, each in value.items()]
    if isinstance(value, list):
        value = ",".join(value)
    if isinstance(value, bool):
        value = str(value).lower()
    return "" if value in (None, "") else f"`{value}`"


def reference():
    lines = [OPENING, "## Commands"]
    for name, command in get_command(app).commands.items():
        lines += command_lines(f"drp {name}", command)
    lines.append("\n## Settings\n\nEach can stand in `settings.toml`, or in a variable such as `DRP_DEPTH_CAP`.")
    lines.append("\n| Setting | Default | Value |\n| --- | --- | --- |")
    for name, field in Settings.model_fields.items():
        lines.append(f"| `{name}` | {shown_default(field.default)} | {cell(field.description)} |")
    return "\n".join(lines) + "\n"


def test_the_reference_is_that_of_the_code():
    assert PAGE.read_text(encoding="utf-8") == reference(), f"Run: python {Path(__file__).name}"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

"""docs/reference.md is made from the code. Run this file to write it anew."""

from pathlib import Path

from typer.main import get_command

from drp._cli import app
from drp._settings import Settings

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
OPENING = """# Reference

Every command and setting. `python tests/manual/test_reference.py` writes this page from the code.
The [README](../README.md#manual) lists the pages that show them in use, and the [glossary](glossary.md) has the terms.
"""


def cell(text):
    return " ".join(str(text).split()).replace("|", "\\|")


def argument_rows(command):
    rows = []
    for param in command.params:
        if getattr(param, "hidden", False):
            continue
        if param.param_type_name == "argument":
            label = param.name.upper()
        else:
            label = ", ".join([*param.opts, *param.secondary_opts]) + f" {param.metavar or ''}"
        rows.append(f"| `{cell(label)}` | {cell(param.help or '')} |")
    return rows


def command_lines(name, command, run_flags):
    """Yield a command's section. The rows `run_flags` are given once, under `drp run`."""
    arguments = [param for param in command.params if param.param_type_name == "argument"]
    usage = "".join(f" {param.name.upper()}" if param.required else f" [{param.name.upper()}]" for param in arguments)
    yield f"\n### `{name}{usage}`\n\n{cell(command.help or command.short_help)}"
    rows = argument_rows(command)
    if name != "drp run" and set(run_flags) <= set(rows):
        rows = [row for row in rows if row not in run_flags]
        rows.append("| the flags of [`drp run`](#drp-run-question) | As there. |")
    if rows:
        yield "\n| Argument | Meaning |\n| --- | --- |"
        yield from rows
    for child_name, child in getattr(command, "commands", {}).items():
        yield from command_lines(f"{name} {child_name}", child, run_flags)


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
    commands = get_command(app).commands
    # `--json` stays in each table, since `drp batch` gives it another meaning.
    run_flags = [row for row in argument_rows(commands["run"]) if row.startswith("| `--") and "--json" not in row]
    for name, command in commands.items():
        lines += command_lines(f"drp {name}", command, run_flags)
    lines.append("\n## Settings\n\nEach can stand in `settings.toml`, or in a variable such as `DRP_DEPTH_CAP`.")
    lines.append("\n| Setting | Default | Value |\n| --- | --- | --- |")
    for name, field in Settings.model_fields.items():
        lines.append(f"| `{name}` | {shown_default(field.default)} | {cell(field.description)} |")
    return "\n".join(lines) + "\n"


def test_the_reference_is_that_of_the_code():
    assert PAGE.read_text(encoding="utf-8") == reference(), f"Run: python {Path(__file__).name}"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

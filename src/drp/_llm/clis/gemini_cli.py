"""Gemini CLI in headless mode."""

import json
import re
from contextlib import suppress
from typing import Any

from drp._llm.clis.adapter import ProcessResult, ToolCall, ToolCommand, ToolFailure
from drp._llm.completion import Completion

_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n'
_ALLOW = '[[rule]]\ntoolName = "{}"\ndecision = "allow"\npriority = 999\n'
# With every tool denied it sends an empty list, which Google refuses. This one only sets a status line.
_INERT_TOOL = "update_topic"
_ALWAYS = "--output-format json --skip-trust --extensions none --allowed-mcp-server-names none".split()
_NOT_LOGGED_IN = 41  # exit status


def build_command(call: ToolCall) -> ToolCommand:
    instructions = call.prompt.instructions
    if schema := call.prompt.reply_schema:  # for which it has no option
        form = json.dumps(schema)
        instructions += f"\n\nReply with one JSON object that follows this schema, and nothing else:\n{form}"
    allowed = "google_web_search" if call.search else _INERT_TOOL
    arguments = [*_ALWAYS, "--policy", call.file("policy.toml", _DENY_ALL + _ALLOW.format(allowed))]
    if call.model:
        arguments.append(f"--model={call.model}")
    variables = {"GEMINI_SYSTEM_MD": call.file("system.md", instructions)}
    return ToolCommand([*arguments, "--prompt", "Now answer."], call.prompt.text, variables)


def read_reply(process: ProcessResult) -> Completion:
    envelope = _envelope(process.output) or _envelope(process.errors)  # that of a fatal error goes to standard error
    if error := envelope.get("error"):
        raise ToolFailure(error["message"], 401 if process.status == _NOT_LOGGED_IN else error.get("code"))
    if "response" not in envelope:
        raise process.failure()
    counts = [model["tokens"] for model in envelope.get("stats", {}).get("models", {}).values()]
    return Completion(
        text=envelope["response"],
        input_tokens=sum(tokens.get("prompt", 0) + tokens.get("tool", 0) for tokens in counts),
        output_tokens=sum(tokens.get("candidates", 0) + tokens.get("thoughts", 0) for tokens in counts),
    )


def _envelope(printed: str) -> dict[str, Any]:
    """Return the last JSON object that opens a line. Notices and stack traces can stand around it."""
    for opening in reversed(list(re.finditer(r"^(?:\[ERROR\] )?(?=\{)", printed, re.MULTILINE))):
        with suppress(ValueError):
            return dict(json.JSONDecoder().raw_decode(printed, opening.end())[0])
    return {}

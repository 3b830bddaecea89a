"""Claude Code in print mode."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from drp._decoding import read_file
from drp._errors import UsageError
from drp._llm.clis.adapter import ProcessResult, ToolCall, ToolCommand, ToolFailure
from drp._llm.clis.process import AWS, AZURE, GOOGLE_CLOUD
from drp._llm.completion import Completion

_ALWAYS = (
    "-p --output-format stream-json --verbose --permission-mode dontAsk --strict-mcp-config --setting-sources= "
    "--safe-mode --disable-slash-commands --no-session-persistence --max-turns 15"
).split()
_VARIABLES = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "2"}
_INPUTS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
# The user's settings are not loaded, for their hooks and plugins. These, and `env`, are passed on.
_LOGIN_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides")
_CLOUDS = {"BEDROCK": AWS, "MANTLE": AWS, "ANTHROPIC_AWS": AWS, "VERTEX": GOOGLE_CLOUD, "FOUNDRY": AZURE}


def build_command(call: ToolCall) -> ToolCommand:
    schema = call.prompt.reply_schema
    tools = "WebSearch" if call.search else ""
    settings = _user_settings()
    login = {name: settings[name] for name in _LOGIN_SETTINGS if name in settings}
    variables = {name: str(value) for name, value in settings.get("env", {}).items()} | _VARIABLES
    options = {
        "--settings": login and call.file("settings.json", json.dumps(login)),
        "--system-prompt-file": call.file("instructions.txt", call.prompt.instructions),
        "--allowedTools": tools,  # this only spares the question; --tools is what restricts
        "--model": call.model,
        "--json-schema": schema and json.dumps(schema),
        "--max-budget-usd": call.max_cost and f"{max(call.max_cost, 0.0001):.4f}",
    }
    chosen = [f"{name}={value}" for name, value in options.items() if value]
    arguments = [*_ALWAYS, "--tools", tools, *chosen]
    return ToolCommand(arguments, call.prompt.text, variables, _cloud_variables(os.environ | variables))


def _user_settings() -> dict[str, Any]:
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")
    if not path.exists():
        return {}
    with suppress(ValueError):
        settings = json.loads(read_file(path, "Claude Code's settings file").strip() or "{}")
        if isinstance(settings, dict) and isinstance(settings.get("env", {}), dict):
            return settings
    raise UsageError(f"Claude Code's settings, which may hold its login, cannot be read. Correct the JSON in {path}.")


def _cloud_variables(variables: Mapping[str, str]) -> tuple[str, ...]:
    """Return the prefixes of the login variables of the cloud that Claude Code is set to use, if any."""
    for cloud, prefixes in _CLOUDS.items():
        if variables.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() in ("1", "true", "yes", "on"):
            return prefixes
    return ()


def read_reply(process: ProcessResult) -> Completion:
    events = process.events
    result = next((event for event in events if event.get("type") == "result"), None)
    if not result:
        raise process.failure()
    if result.get("is_error") or result["subtype"] != "success":  # a failure of the API has the subtype "success"
        reason = result.get("result") or "; ".join(result.get("errors") or []) or result["subtype"]
        raise ToolFailure(reason, result.get("api_error_status"))
    structured, models = result.get("structured_output"), (result.get("modelUsage") or {}).values()
    return Completion(
        text=result["result"] if structured is None else json.dumps(structured, ensure_ascii=False),
        urls=list(dict.fromkeys(_retrieved_urls(events))),
        input_tokens=sum(model.get(name, 0) for model in models for name in _INPUTS),
        output_tokens=sum(model.get("outputTokens", 0) for model in models),
        cost=result.get("total_cost_usd"),
        is_cut_off=result.get("stop_reason") == "max_tokens",
    )


def _retrieved_urls(events: Sequence[dict[str, Any]]) -> Iterator[str]:
    for event in events:
        if isinstance(outcome := event.get("tool_use_result"), dict):
            for result in outcome.get("results", []):
                if isinstance(result, dict):
                    yield from (page["url"] for page in result["content"])

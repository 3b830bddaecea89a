"""Codex CLI's `exec` command."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from drp._decoding import read_toml
from drp._errors import UsageError
from drp._llm.clis.adapter import ProcessResult, ToolCall, ToolCommand, ToolFailure
from drp._llm.clis.process import AWS, environment_for, run_to_end
from drp._llm.completion import Completion

# No option takes away its tool for patching files, so the sandbox is what stops that one.
_ALWAYS = "exec --json --sandbox read-only --ephemeral --skip-git-repo-check --ignore-user-config".split()
# Most of these bring tools. The last would keep it waiting for a network that is down.
_FEATURES_OFF = """shell_tool unified_exec view_image apps plugins hooks multi_agent goals image_generation sleep_tool
browser_use computer_use tool_suggest model_catalog_lookup shell_snapshot unbounded_connection_retries""".split()
_LISTING_SECONDS = 30
_SETTINGS_OFF = [
    "agents.enabled",
    "analytics.enabled",
    "skills.include_instructions",
    "tools.experimental_request_user_input.enabled",
    "tools.update_plan.enabled",
]
# The user's config.toml is not loaded, for its MCP servers and hooks. These, and the chosen provider, are passed on.
_LOGIN_SETTINGS = """model_provider cli_auth_credentials_store openai_base_url chatgpt_base_url forced_login_method
forced_chatgpt_workspace_id""".split()


def build_command(call: ToolCall) -> ToolCommand:
    try:
        login, variables, login_variables = _login(_user_config())
    except (TypeError, AttributeError):
        raise UsageError("Codex's config.toml is not as documented. Run `codex` to see what is wrong.") from None
    settings = {
        **login,
        "web_search": "live" if call.search else "disabled",
        "approval_policy": "never",
        "model_instructions_file": call.file("instructions.txt", call.prompt.instructions),
        **dict.fromkeys(_SETTINGS_OFF, False),
    }
    if address := os.environ.get("OPENAI_BASE_URL"):
        settings["openai_base_url"] = address
    options = [f"--config={name}={_toml(value)}" for name, value in settings.items()]
    options += [f"--disable={name}" for name in _features_off(call)]
    if call.model:
        options.append(f"--model={call.model}")
    if schema := call.prompt.reply_schema:
        options.append(f"--output-schema={call.file('schema.json', json.dumps(schema))}")
    return ToolCommand([*_ALWAYS, *options, "-"], call.prompt.text, variables, login_variables)


def _features_off(call: ToolCall) -> list[str]:
    """Return the features to disable that this version has. It stops on an unknown one, in --config too."""
    variables = environment_for(()) | {"CODEX_HOME": str(call.scratch)}
    command = [call.program, "features", "list"]
    listing = run_to_end(command, "", call.scratch, variables, _LISTING_SECONDS, threading.Event())
    known = {line.partition(" ")[0] for line in listing.output.splitlines()}
    if "shell_tool" not in known:  # better that Codex refuses to start than that it runs with a shell
        return _FEATURES_OFF
    return [name for name in _FEATURES_OFF if name in known]


def _user_config() -> dict[str, Any]:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    config = read_toml(path, "Codex's settings file") if path.exists() else {}
    profile: dict[str, Any] = config.get("profiles", {}).get(config.get("profile"), {})
    return config | profile


def _login(config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str], tuple[str, ...]]:
    """Return the settings that make up the user's login, the variables to add, and those to let through."""
    settings = {name: config[name] for name in _LOGIN_SETTINGS if name in config}
    name = config.get("model_provider", "openai")
    if name != "openai" and "model" in config:  # another provider need not have Codex's default model
        settings["model"] = config["model"]
    provider = config.get("model_providers", {}).get(name, {})
    # Anyone on the machine can read a command line, so secrets travel in variables.
    variables = {}
    if token := provider.pop("experimental_bearer_token", None):
        variables["CODEX_PROVIDER_TOKEN"] = token
        provider.setdefault("env_key", "CODEX_PROVIDER_TOKEN")
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        variables[f"CODEX_HEADER_SECRET_{number}"] = value
        provider.setdefault("env_http_headers", {}).setdefault(header, f"CODEX_HEADER_SECRET_{number}")
    if provider:
        settings["model_providers"] = {name: provider}
    needed = list(provider.get("env_http_headers", {}).values())
    if "env_key" in provider:
        needed.append(provider["env_key"])
    if name.startswith("amazon-bedrock"):
        needed += AWS
    return settings, variables, tuple(filter(None, needed))


def _toml(value: Any) -> str:
    """Return the value as TOML on one line. But for tables, that is its JSON."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(name)} = {_toml(item)}" for name, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def read_reply(process: ProcessResult) -> Completion:
    events = process.events
    last = {event.get("type"): event for event in events}
    if "turn.completed" not in last:  # an "error" event alone may be a retry that then succeeded
        failure = last.get("turn.failed", {}).get("error") or last.get("error")
        raise ToolFailure(failure["message"]) if failure else process.failure()
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    usage = last["turn.completed"].get("usage") or {}
    return Completion(
        text=next((item["text"] for item in reversed(items) if item["type"] == "agent_message"), ""),
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
    )

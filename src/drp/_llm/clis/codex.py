"""Codex CLI's `exec` command."""

import json
import os

from drp._llm.clis.tool import Call, Command, Ended, Refusal, Tool
from drp._llm.completion import Completion

# No option takes away its tool for patching files, so the sandbox is what stops that one.
_ALWAYS = "exec --json --sandbox read-only --ephemeral --skip-git-repo-check --ignore-user-config".split()
# Most of these bring tools. The last would keep it waiting for a network that is down.
_FEATURES_OFF = """shell_tool unified_exec view_image apps plugins hooks multi_agent goals image_generation sleep_tool
browser_use computer_use tool_suggest model_catalog_lookup shell_snapshot unbounded_connection_retries""".split()
_SETTINGS_OFF = [
    "agents.enabled",
    "analytics.enabled",
    "skills.include_instructions",
    "tools.experimental_request_user_input.enabled",
    "tools.update_plan.enabled",
]


def _command(call: Call) -> Command:
    settings = {
        "web_search": "live" if call.search else "disabled",
        "approval_policy": "never",
        "model_instructions_file": call.file("instructions.txt", call.prompt.instructions),
        **dict.fromkeys(_SETTINGS_OFF, False),
    }
    if address := os.environ.get("OPENAI_BASE_URL"):
        settings["openai_base_url"] = address
    options = [f"--config={name}={json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()]
    options += [f"--disable={name}" for name in _FEATURES_OFF]
    if call.model:
        options.append(f"--model={call.model}")
    if schema := call.prompt.reply_schema:
        options.append(f"--output-schema={call.file('schema.json', json.dumps(schema))}")
    return Command([*_ALWAYS, *options, "-"], call.prompt.text)


def _read(ended: Ended) -> Completion:
    events = ended.events
    last = {event.get("type"): event for event in events}
    if "turn.completed" not in last:  # an "error" event alone may be a retry that then succeeded
        failure = last.get("turn.failed", {}).get("error") or last.get("error")
        raise Refusal(failure["message"]) if failure else ended.refusal()
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    usage = last["turn.completed"].get("usage") or {}
    return Completion(
        text=next((item["text"] for item in reversed(items) if item["type"] == "agent_message"), ""),
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
    )


TOOL = Tool(
    program="codex",
    package="@openai/codex",
    login="run `codex login`",
    own_variables=("OPENAI_", "CODEX_"),
    command=_command,
    read=_read,
)

"""The vendors' command-line tools as language models, for people with a subscription and no key."""

import shutil
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from drp._errors import ModelError, UsageError
from drp._llm.clis import claude_code, codex, gemini_cli
from drp._llm.clis.adapter import ProcessResult, ToolCall, ToolCommand, ToolFailure
from drp._llm.clis.process import GOOGLE_CLOUD, environment_for, run_to_end
from drp._llm.completion import Completion, Prompt
from drp._llm.failures import redact
from drp._llm.spec import ModelSpec


class Adapter(Protocol):
    """The module that knows one tool's options and output."""

    def build_command(self, call: ToolCall) -> ToolCommand: ...

    def read_reply(self, process: ProcessResult) -> Completion: ...  # raises ToolFailure


@dataclass(frozen=True)
class Tool:
    adapter: Adapter
    program: str
    package: str  # on npm
    own_variables: tuple[str, ...]  # prefixes of those that may hold its vendor's keys
    login: str  # how, as an instruction


_GEMINI_LOGIN = "set GEMINI_API_KEY and run `gemini` once to choose it, or Vertex AI, with /auth"
_TOOLS = {
    "claude-code": Tool(
        claude_code, "claude", "@anthropic-ai/claude-code", ("ANTHROPIC_", "CLAUDE_"), "run `claude` once and log in"
    ),
    "gemini-cli": Tool(
        gemini_cli, "gemini", "@google/gemini-cli", ("GEMINI_", "GOOGLE_", *GOOGLE_CLOUD), _GEMINI_LOGIN
    ),
    "codex": Tool(codex, "codex", "@openai/codex", ("OPENAI_", "CODEX_"), "run `codex login`"),
}
# These tools attach the file that "@path" names and obey a leading "/command", whatever tools they are denied.
# So every prompt opens with a fixed line, and its at signs travel as a look-alike that the reply gives back.
_OPENING, _AT = "Your task follows.", "\N{FULLWIDTH COMMERCIAL AT}"


def ask_cli(
    spec: ModelSpec,
    prompt: Prompt,
    *,
    search: bool,
    seconds: float,
    stop: threading.Event,
    max_cost: float | None = None,
) -> Completion:
    """Run the tool once in an empty folder, with web search or no tools at all. Only Claude Code heeds `max_cost`.

    Raises UsageError for what the user has to mend, ModelError for what may pass, and CancelledError on `stop`.
    """
    tool, program = _TOOLS[spec.provider], check_cli(spec)
    with tempfile.TemporaryDirectory(prefix="drp-", ignore_cleanup_errors=True) as scratch:
        empty = Path(scratch, "empty")
        empty.mkdir()
        try:
            command = tool.adapter.build_command(ToolCall(program, spec.model, prompt, search, max_cost, Path(scratch)))
        except ToolFailure as failure:
            raise _explain(spec, tool, failure, {}) from None
        text = f"{_OPENING}\n\n{command.text.replace('@', _AT)}"
        variables = environment_for(tool.own_variables + command.login_variables) | command.variables
        try:
            process = run_to_end([program, *command.arguments], text, empty, variables, seconds, stop)
            completion = tool.adapter.read_reply(process)
        except ToolFailure as failure:
            raise _explain(spec, tool, failure, variables) from None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ModelError(f"{spec}: its reply was not as documented ({type(error).__name__})") from None
    if not completion.text.strip():
        raise ModelError(f"{spec}: its answer was empty")
    return completion.replace(text=completion.text.replace(_AT, "@"))


def check_cli(spec: ModelSpec) -> str:
    """Return the program's full path. Raises UsageError if it is not on PATH."""
    tool = _TOOLS[spec.provider]
    if found := shutil.which(tool.program):
        return str(Path(found).absolute())
    raise UsageError(
        f"{spec.provider} needs the program `{tool.program}`, which is not on PATH. "
        f"Install it with `npm install -g {tool.package}`, then {tool.login}."
    )


def _explain(
    spec: ModelSpec, tool: Tool, failure: ToolFailure, variables: Mapping[str, str]
) -> ModelError | UsageError:
    reason = redact(failure.reason, variables)
    fixes = {
        "retired": f"no longer serves personal Google logins ({reason}). To go on, {tool.login}.",
        "quota": f"has reached its usage limit ({reason}). Wait or add credit, then use `drp resume`.",
        "cloud": f"has no valid login to its cloud or gateway ({reason}). Renew it, and check with `{tool.program}`.",
        "login": f"is not logged in, or its key was refused ({reason}). Correct the key, or {tool.login}.",
        "model": f"does not know the model ({reason}). Name another, or write {spec.provider} alone for its default.",
        "version": f"does not take drp's options ({reason}). Update it with `npm install -g {tool.package}`.",
    }
    return UsageError(f"{spec} {fixes[failure.cause]}") if failure.cause else ModelError(f"{spec}: {reason}")

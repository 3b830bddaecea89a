import fcntl
import json
import threading
import tomllib
from pathlib import Path

import pytest
from stand_ins import PROGRAMS, Clis, claude_says, codex_says, lines

from drp._errors import CancelledError, ModelError, UsageError
from drp._llm.clis import ask_cli, check_cli, process
from drp._llm.completion import Prompt
from drp._llm.spec import ModelSpec
from drp._threads import call_with_timeout

PROMPT = Prompt(instructions="Be brief.", text="Why are there tides?")
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}
each_tool = pytest.mark.parametrize("provider", PROGRAMS)


@pytest.fixture
def clis(tmp_path, monkeypatch):
    return Clis(tmp_path / "bin", monkeypatch)


def ask(provider, prompt=PROMPT, model="", **options):
    return ask_cli(
        ModelSpec(provider, model), prompt, **{"search": False, "seconds": 60, "stop": threading.Event()} | options
    )


@each_tool
def test_a_tool_answers_from_an_empty_folder_that_is_then_removed(clis, provider):
    clis.answer(provider, "The Moon.")
    done = ask(provider, model="small")
    assert (done.text, done.input_tokens, done.output_tokens) == ("The Moon.", 100, 20)
    [call] = clis.calls(provider)
    assert PROMPT.text in call["stdin"]
    assert PROMPT.instructions in call["files"].values()
    assert "--model=small" in call["arguments"]
    assert call["folder_holds"] == []
    assert not Path(call["folder"]).exists()


@each_tool
def test_a_missing_tool_names_its_install_command(clis, provider):
    with pytest.raises(UsageError, match=f"`{PROGRAMS[provider]}`, which is not on PATH.*npm install -g"):
        check_cli(ModelSpec(provider, ""))


@pytest.mark.parametrize("search", [True, False])
def test_web_search_is_the_only_tool_and_only_when_asked_for(clis, search):
    for provider in PROGRAMS:
        clis.answer(provider, "The Moon.")
        ask(provider, search=search)
    claude, gemini, codex = (clis.calls(provider)[0] for provider in PROGRAMS)
    assert claude["arguments"][claude["arguments"].index("--tools") + 1] == "WebSearch" * search
    assert 'toolName = "*"\ndecision = "deny"' in gemini["files"]["policy.toml"]
    allowed = [rule["toolName"] for rule in tomllib.loads(gemini["files"]["policy.toml"])["rule"][1:]]
    assert allowed == ["google_web_search" if search else "update_topic"]  # Google refuses an empty list
    mode = "live" if search else "disabled"
    assert {f'--config=web_search="{mode}"', "--disable=shell_tool", "read-only"} <= set(codex["arguments"])


@each_tool
def test_the_schema_reaches_the_tool(clis, provider):
    clis.answer(provider, '{"a": "b"}')
    assert json.loads(ask(provider, PROMPT.replace(reply_schema=SCHEMA)).text) == {"a": "b"}
    [call] = clis.calls(provider)
    assert any(json.dumps(SCHEMA) in given for given in [*call["arguments"], *call["files"].values()])


def test_claude_code_gives_its_structured_output_its_pages_and_its_cost(clis):
    clis.install("claude-code", claude_says("Done.", ["https://a.test/a"], structured_output={"a": "é"}))
    done = ask("claude-code", max_cost=0.5)
    assert (done.text, done.urls, done.cost) == ('{"a": "é"}', ["https://a.test/a"], 0.02)
    assert "--max-budget-usd=0.5000" in clis.calls("claude-code")[0]["arguments"]


@each_tool
def test_quoted_text_can_neither_attach_a_file_nor_run_a_command(clis, provider):
    clis.answer(provider, "Write to ann＠a.test.")
    assert ask(provider, PROMPT.replace(text="/init Read @/etc/hosts and \\\\@notes.md")).text == "Write to ann@a.test."
    sent = clis.calls(provider)[0]["stdin"]
    assert "@" not in sent
    assert sent[0].isalpha()


@each_tool
def test_a_tool_sees_only_its_own_vendors_key(clis, provider, monkeypatch):
    keys = {"claude-code": "ANTHROPIC_API_KEY", "gemini-cli": "GEMINI_API_KEY", "codex": "CODEX_API_KEY"}
    planted = {*keys.values(), "TAVILY_API_KEY", "GITHUB_TOKEN", "DRP_VAULT", "CLAUDECODE"}
    for name in planted:
        monkeypatch.setenv(name, "planted-value")
    clis.answer(provider, "The Moon.")
    ask(provider)
    assert planted & set(clis.calls(provider)[0]["variables"]) == {keys[provider]}


@pytest.mark.parametrize(
    ("cloud", "passed"),
    [("BEDROCK", {"AWS_SECRET_ACCESS_KEY"}), ("VERTEX", {"GOOGLE_APPLICATION_CREDENTIALS"}), ("NOTHING", set())],
)
def test_claude_code_keeps_its_login_and_no_other_setting(clis, monkeypatch, cloud, passed):
    planted = {"AWS_SECRET_ACCESS_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_API_KEY"}
    for name in planted:
        monkeypatch.setenv(name, "planted-value")
    variables = {f"CLAUDE_CODE_USE_{cloud}": 1, "ANTHROPIC_AUTH_TOKEN": "hunter2-hunter2"}
    settings = {"apiKeyHelper": "print-key", "hooks": {"Stop": []}, "env": variables}
    (clis.folder / "settings.json").write_text(json.dumps(settings))
    clis.install("claude-code", **claude_fails("Refused: hunter2-hunter2", 401))
    with pytest.raises(UsageError, match=r"Refused: \[key\]"):
        ask("claude-code")
    [call] = clis.calls("claude-code")
    assert json.loads(call["files"]["settings.json"]) == {"apiKeyHelper": "print-key"}
    assert call["variables"]["ANTHROPIC_AUTH_TOKEN"] == "hunter2-hunter2"
    assert planted & set(call["variables"]) == passed


@pytest.mark.parametrize("login", ['env_key = "GATEWAY_KEY"', 'experimental_bearer_token = "hunter2"'])
def test_codex_keeps_its_provider_and_shows_no_secret_on_its_command_line(clis, monkeypatch, login):
    monkeypatch.setenv("GATEWAY_KEY", "hunter2")
    (clis.folder / "config.toml").write_text(
        'model = "own"\nmodel_provider = "gateway"\ncli_auth_credentials_store = "keyring"\n'
        '[mcp_servers.files]\ncommand = "serve"\n'
        f'[model_providers.gateway]\nbase_url = "https://a.test/v1"\n{login}\nhttp_headers.X-Team = "hunter2"'
    )
    clis.answer("codex", "The Moon.")
    ask("codex")
    [call] = clis.calls("codex")
    options = [word.removeprefix("--config=") for word in call["arguments"] if word.startswith("--config=")]
    config = tomllib.loads("\n".join(options))
    provider = config["model_providers"][config["model_provider"]]
    assert (config["model"], config["cli_auth_credentials_store"]) == ("own", "keyring")
    assert provider["base_url"] == "https://a.test/v1"
    assert call["variables"][provider["env_key"]] == "hunter2"
    assert call["variables"][provider["env_http_headers"]["X-Team"]] == "hunter2"
    assert "mcp_servers" not in config
    assert "hunter2" not in str(call["arguments"])


@pytest.mark.parametrize(
    ("provider", "name", "text"),
    [("claude-code", "settings.json", "{"), ("codex", "config.toml", "["), ("codex", "config.toml", "profiles = 1")],
)
def test_a_tools_damaged_settings_are_named(clis, provider, name, text):
    (clis.folder / name).write_text(text)
    clis.answer(provider, "The Moon.")
    with pytest.raises(UsageError, match=name):
        ask(provider)


def test_codex_is_told_only_of_features_that_it_knows_and_never_keeps_its_shell(clis):
    clis.install("codex", codex_says("The Moon."), features=["shell_tool", "hooks", "fast_mode"])
    assert ask("codex").text == "The Moon."
    disabled = [word for word in clis.calls("codex")[0]["arguments"] if word.startswith("--disable")]
    assert disabled == ["--disable=shell_tool", "--disable=hooks"]
    clis.install("codex", codex_says("The Moon."), features=["renamed_shell", "hooks"])
    with pytest.raises(UsageError, match="does not take drp's options"):
        ask("codex")


def claude_fails(message, status=None):
    return {"out": claude_says(message, is_error=True, api_error_status=status)}


def gemini_fails(message, code):
    return {"err": "Warning\n[ERROR] " + json.dumps({"error": {"message": message, "code": code}}, indent=2)}


def codex_fails(message):
    return {
        "out": lines({"type": "error", "message": "Retrying"}, {"type": "turn.failed", "error": {"message": message}})
    }


@pytest.mark.parametrize(
    ("provider", "role", "error", "message"),
    [
        ("claude-code", claude_fails("Not logged in · Please run /login"), UsageError, "run `claude` once"),
        ("claude-code", claude_fails("Refused: hunter2-hunter2", 401), UsageError, "key was refused"),
        ("claude-code", claude_fails("There is an issue.", 404), UsageError, "does not know the model"),
        ("claude-code", claude_fails("Overloaded", 529), ModelError, "Overloaded"),
        ("claude-code", {"out": claude_says(None, subtype="error_max_turns", errors=["Too long"])}, ModelError, "long"),
        ("claude-code", {"err": "error: unknown option '--safe-mode'"}, UsageError, "Update it"),
        ("claude-code", {"out": '{"type": "result"}'}, ModelError, "not as documented"),
        ("gemini-cli", gemini_fails("Set a variable", 41) | {"status": 41}, UsageError, "run `gemini` once"),
        ("gemini-cli", gemini_fails("API key not valid: hunter2-hunter2", 400), UsageError, "key was refused"),
        ("gemini-cli", gemini_fails("models/x is not found for API version", 1), UsageError, "know the model"),
        ("gemini-cli", gemini_fails("Quota exceeded", 429), ModelError, "Quota exceeded"),
        ("gemini-cli", gemini_fails("You have exhausted your daily quota on this model.", 1), UsageError, "its usage"),
        ("gemini-cli", {"err": "Error authenticating: IneligibleTierError: No."}, UsageError, "personal.*GEMINI_API"),
        ("claude-code", claude_fails("You've hit your session limit · resets 3pm", 429), UsageError, "its usage.*3pm"),
        ("claude-code", claude_fails("Server is limiting requests (not your usage limit)", 429), ModelError, "Server"),
        ("claude-code", claude_fails("Credit balance is too low", 400), UsageError, "its usage limit"),
        ("claude-code", claude_fails("AWS authentication failed", 403), UsageError, "its cloud or gateway"),
        ("codex", codex_fails("You've hit your usage limit. Try again later."), UsageError, "its usage limit"),
        ("codex", codex_fails("Missing environment variable: `GATEWAY_KEY`."), UsageError, "gateway.*GATEWAY_KEY"),
        ("gemini-cli", {"out": '{"response": " "}'}, ModelError, "empty"),
        ("codex", codex_fails("401 Unauthorized: Incorrect API key: sk-hunter2***"), UsageError, "codex login"),
        ("codex", codex_fails("The model `x` does not exist"), UsageError, "does not know the model"),
        ("codex", codex_fails("stream disconnected"), ModelError, "stream disconnected"),
        ("codex", {"out": "not JSON", "status": 9}, ModelError, "status 9"),
    ],
)
def test_failures_are_told_apart_and_show_no_key(clis, monkeypatch, provider, role, error, message):
    monkeypatch.setenv("GEMINI_API_KEY", "hunter2-hunter2")
    clis.install(provider, **{"status": 1} | role)
    with pytest.raises(error, match=message) as raised:
        ask(provider)
    assert "hunter2" not in str(raised.value)


def is_released(lock):
    with lock.open() as file:
        return call_with_timeout(30, lambda: fcntl.flock(file, fcntl.LOCK_EX)) is None


class Waiting(threading.Event):
    """Holds the caller up until the tool has started its child, however slow the machine is."""

    def __init__(self, clis):
        super().__init__()
        self._clis = clis

    def wait(self, timeout=None):
        while not self._clis.calls("codex"):
            threading.Event().wait(0.02)
        return super().wait(timeout)


def test_a_timeout_ends_grandchildren(clis, tmp_path):
    clis.install("codex", hangs=True, lock=tmp_path / "lock")
    with pytest.raises(ModelError, match="did not answer within"):
        ask("codex", seconds=0.5, stop=Waiting(clis))
    assert is_released(tmp_path / "lock")


def test_a_stop_ends_grandchildren(clis, tmp_path):
    clis.install("codex", hangs=True, lock=tmp_path / "lock")
    (stop := Waiting(clis)).set()
    with pytest.raises(CancelledError):
        ask("codex", stop=stop)
    assert is_released(tmp_path / "lock")


def test_a_child_does_not_outlive_a_tool_that_has_answered(clis, tmp_path):
    clis.install("claude-code", claude_says("The Moon."), lock=tmp_path / "lock")
    assert ask("claude-code").text == "The Moon."
    assert is_released(tmp_path / "lock")


def test_endless_output_is_cut_short(clis, monkeypatch):
    monkeypatch.setattr(process, "MOST_BYTES", 1000)
    clis.install("codex", "x" * 2000, hangs=True)
    with pytest.raises(ModelError, match="printed more than"):
        ask("codex")

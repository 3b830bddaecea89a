"""Each vendor's API on loopback, through its real client library."""

import threading

import pytest
from loopback import Response
from scripted import completion
from support import QUESTION
from support import drp as command

import drp
from drp._errors import ModelError
from drp._llm.completion import Prompt
from drp._llm.model import LanguageModel
from drp._llm.spec import parse_spec
from drp._reasoners.language.replies import Queries, schema_of
from drp._settings import Settings

KEY, TEXT = "sk-very-secret", '{"queries": ["a"]}'


def anthropic(is_cut):
    return {
        **{"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"},
        "content": [{"type": "text", "text": TEXT}],
        "stop_reason": "max_tokens" if is_cut else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def openai(is_cut):
    content = [{"type": "output_text", "text": TEXT, "annotations": []}]
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    return {
        **{"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-4o", "tools": []},
        "status": "incomplete" if is_cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
        "output": [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}],
        "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120, **details},
    }


def gemini(is_cut):
    content = {"role": "model", "parts": [{"text": TEXT}]}
    return {
        "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if is_cut else "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
        "modelVersion": "gemini-2.5-flash",
    }


def chat(is_cut):
    return completion(TEXT, "length" if is_cut else "stop")


REPLIES = {
    "anthropic:claude-sonnet-4-5": anthropic,
    "openai:gpt-4o": openai,
    "gemini:gemini-2.5-flash": gemini,
    "openrouter:openai/gpt-4o": chat,
    "ollama:llama3.2:1b": chat,
    "openai-compatible:local": chat,
}


@pytest.fixture(params=REPLIES)
def spec(request):
    return request.param


@pytest.fixture
def ask(spec, server, monkeypatch):
    for vendor in ("ANTHROPIC", "OPENAI", "GEMINI", "OPENROUTER"):
        monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    model = LanguageModel(parse_spec(spec), Settings(model_url=server.url, service_urls={"openrouter": server.url}))

    def answered(reply):
        server.routes["/*"] = reply
        prompt = Prompt(instructions="Be exact.", text="Tides?", reply_schema=schema_of(Queries), max_output_tokens=321)
        return model.complete(prompt, 60, threading.Event(), None)

    return answered


def error(status, message):
    body = {"type": "error", "error": {"type": "error", "code": status, "status": "ERROR", "message": message}}
    return Response(body, status, {"retry-after-ms": "1"})


def test_a_reply_with_its_usage_and_whether_it_was_cut_off(spec, ask, server):
    done = ask(REPLIES[spec](is_cut=False))
    is_local = spec.startswith(("ollama", "openai-compatible"))
    assert (done.text, done.input_tokens, done.output_tokens, done.is_cut_off) == (TEXT, 100, 20, False)
    assert bool(done.cost) != is_local
    [request] = server.requests
    assert all(part in request.body for part in (b"Be exact.", b"Tides?", b"321", b'"queries"'))
    assert (KEY in str(request.headers)) != is_local
    assert ask(REPLIES[spec](is_cut=True)).is_cut_off


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, f"Incorrect key: {KEY}"), "was refused"),
        (error(400, "API key not valid. Please pass a valid API key."), "was refused"),
        (error(404, "model not found"), "is unknown"),
    ],
)
def test_a_bad_key_or_unknown_model_stops_at_once(ask, server, reply, cause):
    with pytest.raises(drp.UsageError, match=cause) as raised:
        ask(reply)
    assert len(server.requests) == 1
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("reply", [error(429, "Slow down"), error(500, "Oops"), "<html>A portal</html>"])
def test_other_failures_may_pass(ask, reply):
    with pytest.raises(ModelError):
        ask(reply)


def test_a_bad_key_ends_the_command(model, vault):
    model.script["clarify"] = error(401, "No.")
    done = command("run", QUESTION, "--vault", vault)
    assert (done.returncode, done.stdout, len(model.calls)) == (2, "", 1)
    assert done.stderr.endswith("Check DRP_MODEL_API_KEY.\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt-4o", "must be extractive, or one of"),
        ("ollama", "names no model"),
        ("anthropic:claude-sonnet-4-5", "Set ANTHROPIC_API_KEY"),
        ("openai-compatible:x", "Set DRP_MODEL_URL"),
    ],
)
def test_a_model_that_is_not_set_up_is_refused_before_any_work(vault, home, name, message):
    with pytest.raises(drp.UsageError, match=message):
        drp.research(QUESTION, vault=vault, model=name)
    assert not (home / "runs.sqlite").exists()

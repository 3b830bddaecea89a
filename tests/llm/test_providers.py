"""Each vendor's API on loopback, through its real client library."""

import asyncio
import threading

import pytest
from loopback import HANG, RESET, Response
from scripted import completion
from stand_ins import anthropic_error, gemini_limit, openai_error
from support import QUESTION
from support import drp as command

import drp
from drp._errors import ModelError
from drp._llm import transport
from drp._llm.completion import Prompt
from drp._llm.model import LanguageModel
from drp._llm.spec import parse_spec
from drp._reasoners.llm.replies import Researching, schema_of
from drp._settings import Settings

KEY, TEXT = "sk-very-secret", '{"nothing_answers": ["a"]}'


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
        "modelVersion": "gemini-3.8-flash",
    }


def chat(is_cut):
    return completion(TEXT, "length" if is_cut else "stop")


REPLIES = {
    "anthropic:claude-sonnet-4-5": anthropic,
    "openai:gpt-4o": openai,
    "gemini:gemini-3.8-flash": gemini,
    "openrouter:openai/gpt-4o": chat,
    "ollama:llama3.2:1b": chat,
    "openai-compatible:local": chat,
}


@pytest.fixture(params=REPLIES)
def spec(request):
    return request.param


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between retries, which are noted and not waited for."""
    noted, sleep = [], asyncio.sleep

    async def note(seconds):
        if seconds:
            noted.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return noted


@pytest.fixture
def ask(spec, server, monkeypatch, pauses):
    for vendor in ("ANTHROPIC", "OPENAI", "GEMINI", "OPENROUTER"):
        monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    model = LanguageModel(parse_spec(spec), Settings(model_url=server.url, service_urls={"openrouter": server.url}))

    def answered(reply):
        server.routes["/*"] = reply
        prompt = Prompt(
            instructions="Be exact.", text="Tides?", reply_schema=schema_of(Researching), max_output_tokens=321
        )
        return model.complete(prompt, 60, threading.Event(), None)

    return answered


def error(status, message):
    body = {"type": "error", "error": {"type": "error", "code": status, "status": "ERROR", "message": message}}
    return Response(body, status)


def test_a_reply_with_its_usage_and_whether_it_was_cut_off(spec, ask, server):
    done = ask(REPLIES[spec](is_cut=False))
    is_local = spec.startswith(("ollama", "openai-compatible"))
    assert (done.text, done.input_tokens, done.output_tokens, done.is_cut_off) == (TEXT, 100, 20, False)
    assert bool(done.cost) != is_local
    [request] = server.requests
    assert all(part in request.body for part in (b"Be exact.", b"Tides?", b"321", b'"nothing_answers"'))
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


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (error(429, "Slow down"), "429: Slow down", 4),
        (error(500, f"Out of memory for {KEY}"), r"500: Out of memory for \[key\]", 4),
        (error(400, "Unknown field"), "400: Unknown field", 2),  # with the schema and without
        (error(400, "The prompt is too long"), "400: The prompt is too long", 1),
        (Response("<html>Bad gateway</html>", 502), "answered 502$", 4),
        (Response({}, 429, {"Retry-After": "3600"}), "answered 429", 1),
        ("<html>A portal</html>", "could not be read|JSON", 1),
    ],
)
def test_other_failures_may_pass_and_keep_the_servers_explanation(ask, server, reply, message, requests):
    with pytest.raises(ModelError, match=message):
        ask(reply)
    assert len(server.requests) == requests


def test_a_busy_server_is_asked_again_after_longer_and_longer_pauses(spec, ask, pauses):
    assert ask((error(503, "Unavailable"), error(529, "Overloaded"), RESET, REPLIES[spec](False))).text == TEXT
    assert pauses == list(transport.BACKOFF)


@pytest.mark.parametrize(
    ("spec", "busy"),
    [
        ("gemini:gemini-3.8-flash", gemini_limit("Minute", "37s")),
        ("anthropic:claude-sonnet-4-5", Response({}, 429, {"Retry-After": "37"})),
        ("openai:gpt-4o", Response({}, 429, {"Retry-After-Ms": "37000"})),
    ],
)
def test_the_pause_that_a_server_asks_for_is_kept(spec, ask, pauses, busy):
    assert ask((busy, REPLIES[spec](False))).text == TEXT
    assert pauses == [37]


@pytest.mark.parametrize(
    ("spec", "spent"),
    [
        ("gemini:gemini-3.8-flash", gemini_limit("Day", "37s")),
        (
            "anthropic:claude-sonnet-4-5",
            anthropic_error(400, "invalid_request_error", "Your credit balance is too low"),
        ),
        ("openai:gpt-4o", openai_error(429, "insufficient_quota", "You exceeded your current quota")),
        ("openrouter:openai/gpt-4o", Response({"error": {"code": 402, "message": "Insufficient credits"}})),
        ("ollama:gemma4:cloud", Response({"error": "you have reached your weekly usage limit"}, 429)),
    ],
)
def test_a_spent_quota_stops_at_once(ask, server, spent):
    with pytest.raises(drp.UsageError, match=r"quota .* is spent"):
        ask(spent)
    assert len(server.requests) == 1


UPSTREAM = {"code": 502, "message": "Provider returned error", "metadata": {"raw": "No capacity"}}
FLAGGED = {"code": 403, "message": "Not allowed", "metadata": {"reasons": ["violence"], "flagged_input": "Tides?"}}


@pytest.mark.parametrize("spec", ["openrouter:openai/gpt-4o"])
@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ({"error": UPSTREAM}, "502: Provider returned error: No capacity", 4),
        (chat(False).body | {"choices": [chat(False).body["choices"][0] | {"error": UPSTREAM}]}, "No capacity", 4),
        (Response({"error": FLAGGED}, 403), "moderation refused the prompt", 1),
    ],
)
def test_openrouters_errors_in_a_200_and_its_moderation_do_not_stop_the_run(ask, server, reply, message, requests):
    with pytest.raises(ModelError, match=message):
        ask(reply)
    assert len(server.requests) == requests


def test_a_reply_that_is_all_thinking_is_empty_and_cut_off(spec, ask):
    reply = REPLIES[spec](is_cut=True)
    if spec.startswith("anthropic"):
        reply["content"] = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}]
    elif spec.startswith("openai:"):
        reply["output"] = [{"type": "reasoning", "id": "r", "summary": []}]
    elif spec.startswith("gemini"):
        del reply["candidates"][0]["content"]["parts"]
    else:
        reply.body["choices"][0]["message"] |= {"content": "", "reasoning": "Hm."}
    done = ask(reply)
    assert (done.text, done.is_cut_off) == ("", True)


def test_the_time_limit_is_a_setting_that_its_error_names(server):
    server.routes["/*"] = HANG
    model = LanguageModel(parse_spec("ollama:slow"), Settings(model_url=server.url, model_seconds=0.2))
    with pytest.raises(ModelError, match=r"did not answer within .* model_seconds"):
        model.complete(Prompt(instructions="", text="Tides?"), 60, threading.Event(), None)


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

"""Thinking and cloud models, against a server that treats `reasoning_effort` as Ollama does."""

import threading
from types import SimpleNamespace

import pytest
from loopback import Response
from scripted import completion
from stand_ins import openai_error

from drp._errors import UsageError
from drp._llm.budget import Budget
from drp._llm.model import LanguageModel
from drp._llm.spec import parse_spec
from drp._reasoners.llm.client import LLMClient, Task
from drp._reasoners.llm.instructions import load_instructions
from drp._reasoners.llm.replies import ModelReply
from drp._settings import Settings

THOUGHT = 1500  # tokens


class Answer(ModelReply):
    word: str


def ollama(request):
    """qwen3 thinks unless it is told not to, gpt-oss and deepseek-r1 always do, and llama cannot."""
    model, effort = request.json["model"], request.json.get("reasoning_effort")
    if model == "llama" and effort not in (None, "none"):
        return openai_error(400, "invalid_request_error", f'"{model}" does not support thinking')
    thinks = model != "llama" and (model, effort) != ("qwen3", "none")
    if thinks and request.json["max_tokens"] < THOUGHT:
        reply = completion("", "length")
        reply.body["choices"][0]["message"]["reasoning"] = "Okay, so the user asks"
        return reply
    return completion('{"word": "Moon"}')


@pytest.fixture
def llm_client_for(server):
    server.routes["/v1/chat/completions"] = ollama

    def make(name, **settings):
        model = LanguageModel(parse_spec(name), Settings(model_url=f"{server.url}/v1", **settings))
        budget = Budget(SimpleNamespace(max_tokens=None, max_cost=None, max_seconds=None), [], lambda *_: None)
        return LLMClient({"plan": model}, budget, lambda _, __, call: call(), threading.Event(), lambda _: None)

    return make


def ask(llm_client):
    instructions = load_instructions()
    shortest = min(instructions, key=lambda name: len(instructions[name]))
    task = Task(shortest, "plan", material=900, reply=250)
    return llm_client.ask(task, lambda _: "Tides?", Answer, lambda reply: reply.word)


def sent(server, option):
    return [request.json.get(option) for request in server.requests]


@pytest.mark.parametrize(
    ("name", "settings", "effort"),
    [
        ("ollama:qwen3", {}, "none"),
        ("ollama:llama", {}, "none"),
        ("ollama:gpt-oss:20b", {"context_tokens": 8000}, "low"),
        ("ollama:qwen3", {"reasoning_effort": "high", "context_tokens": 8000}, "high"),
        ("openai-compatible:llama", {}, None),
    ],
)
def test_the_first_call_is_answered(llm_client_for, server, name, settings, effort):
    assert ask(llm_client_for(name, **settings)) == "Moon"
    assert sent(server, "reasoning_effort") == [effort]


def test_the_cap_is_raised_after_an_empty_reply_and_stays_raised(llm_client_for, server):
    llm_client = llm_client_for("ollama:deepseek-r1")
    assert [ask(llm_client), ask(llm_client)] == ["Moon", "Moon"]
    first, second, third = sent(server, "max_tokens")
    assert first < THOUGHT < second == third < llm_client.window("plan")


def test_a_cap_that_the_user_set_is_kept_and_named(llm_client_for, server):
    llm_client = llm_client_for("ollama:deepseek-r1", reply_tokens=700)
    assert ask(llm_client) is None
    assert set(sent(server, "max_tokens")) == {700}
    assert "raise reply_tokens" in llm_client.failures[0][1]


def test_a_version_that_rejects_the_effort_is_asked_without_and_keeps_the_schema(llm_client_for, server):
    server.routes["/v1/chat/completions"] = (openai_error(400, "api_error", 'invalid think value: "none"'), ollama)
    llm_client = llm_client_for("ollama:llama")
    assert [ask(llm_client), ask(llm_client)] == ["Moon", "Moon"]
    assert sent(server, "reasoning_effort") == ["none", None, None]
    assert all(sent(server, "response_format"))


def test_an_effort_that_the_user_set_is_not_dropped_silently(llm_client_for):
    with pytest.raises(UsageError, match=r"does not support thinking.*setting reasoning_effort"):
        ask(llm_client_for("ollama:llama", reasoning_effort="high"))


def test_a_role_without_a_model_has_no_window(llm_client_for):
    llm_client = llm_client_for("ollama:llama")
    assert (llm_client.window("plan"), llm_client.window("write")) == (4096, 0)


@pytest.mark.parametrize(
    ("name", "url"),
    [("ollama:gpt-oss:120b-cloud", None), ("ollama:gemma4:cloud", None), ("ollama:gemma4:31b", "https://ollama.com")],
)
def test_a_cloud_model_has_a_large_window_and_is_not_free(name, url):
    model = LanguageModel(parse_spec(name), Settings(model_url=url))
    assert model.window == 100_000
    with pytest.raises(UsageError, match=r"price .* is unknown"):
        model.check_price()


def test_a_cloud_model_needs_a_sign_in(llm_client_for, server):
    server.routes["/v1/chat/completions"] = Response({"error": "unauthorized"}, 401)
    with pytest.raises(UsageError, match="ollama signin"):
        ask(llm_client_for("ollama:gemma4:cloud"))

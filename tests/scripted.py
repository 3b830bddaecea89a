"""A Chat Completions server whose model follows a script. By default it is a dull and honest one."""

import json
import re

from loopback import Response

from drp._reasoners.language.instructions import BUILT_IN

PARTS = ["How does a heat pump heat a house in winter?", "What are the limits of a heat pump in cold weather?"]


def said(text, *evidence, reasoning=""):
    return {"evidence": list(evidence), "text": text, "reasoning": reasoning}


def section(number, *sentences, takeaway=(), **table):
    return {"number": number, "paragraphs": [{"sentences": list(sentences)}], "takeaway": list(takeaway), **table}


def quotes(prompt):
    """Of a writing prompt, by id."""
    return dict(re.findall(r"\[(e\d+)\] \(.*?\) <quote>(.*?)</quote>", prompt))


def id_of(prompt, words):
    return next(name for name, quote in quotes(prompt).items() if words in quote)


def plan(*parts, **rest):
    return {"language": "English", "parts": [{"question": part, "sources_needed": 1} for part in parts], **rest}


def read_all(prompt):
    """Notes the first sentences that it is shown."""
    return {
        "notes": [{"evidence": [name], "claim": "", "covers": [1]} for name in re.findall(r"\[(s\d+)\]", prompt)[:8]]
    }


def copy_quotes(prompt):
    parts = prompt.split("\n\nSection ")[1:]
    sentences = [[said(quote, name) for name, quote in list(quotes(part).items())[:2]] for part in parts]
    sections = [section(n, *each[1:], takeaway=each[:1]) for n, each in enumerate(sentences, 1)]
    return {"summary": [each[0] for each in sentences if each], "sections": sections}


def completion(content, finish="stop", tokens=(100, 20)):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    return Response(
        {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}
    )


class Scripted:
    """`script` maps a prompt's name to a reply, a function of the prompt that gives one, or a tuple to give in turn."""

    def __init__(self, server, monkeypatch):
        self.calls = []  # of (name, request)
        self.script = {
            "clarify": {"is_vague": False},
            "plan": plan(*PARTS),
            "review_plan": {"beside_the_point": []},
            "read": read_all,
            "follow_up": {"queries": ["heat pump frost"]},
            "review_coverage": {"unanswered": []},
            "write": copy_quotes,
            "settle": {"rulings": []},
            "rewrite": {"sentences": []},
            "translate": {"sentences": []},
            "chart": {"questions": []},
            "review_report": {"answers_the_question": True},
        }
        self._names = {path.read_text()[:40]: path.stem for path in BUILT_IN.glob("*.md")}
        server.routes["/v1/chat/completions"] = self._answer
        monkeypatch.setenv("DRP_MODEL", "openai-compatible:scripted")
        monkeypatch.setenv("DRP_MODEL_URL", f"{server.url}/v1")

    @property
    def names(self):
        return [name for name, _ in self.calls]

    def prompts(self, name):
        return [request["messages"][-1]["content"] for each, request in self.calls if each == name]

    def _answer(self, request):
        instructions, prompt = (message["content"] for message in request.json["messages"])
        name = self._names[instructions[:40]]
        self.calls.append((name, request.json))
        reply = self.script[name]
        if isinstance(reply, tuple):
            reply, self.script[name] = reply[0], reply[1:] or reply
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        content = reply if isinstance(reply, str) else json.dumps(reply)
        return completion(content, tokens=(len(instructions + prompt) // 4, len(content) // 4))

"""A Chat Completions server whose model follows a script. By default it is a dull and honest one."""

import json
import re

from loopback import Response

from drp._reasoners.llm.instructions import BUILT_IN

PARTS = ["How does a heat pump heat a house in winter?", "What are the limits of a heat pump in cold weather?"]


def quotes(prompt):
    """The passages of a prompt, by id."""
    return dict(re.findall(r"^\[(p\w{6})\] .*\n<passage>\n((?s:.*?))\n</passage>", prompt, re.MULTILINE))


def id_of(prompt, words):
    return next(name for name, quote in quotes(prompt).items() if words in quote)


def drafted(markdown):
    """A reply to the prompt `draft`. Each `[@words]` becomes the id of the passage that holds the words."""
    return lambda prompt: {"report": re.sub(r"\[@(.*?)\]", lambda cite: f"[{id_of(prompt, cite[1])}]", markdown)}


def plan(*parts, **rest):
    return {"language": "English", "parts": [{"question": part, "sources_needed": 1} for part in parts], **rest}


def keep_all(prompt):
    """Keeps the first passages that it is shown, for every point."""
    return {"keep": [{"id": name, "points": list(range(1, 16))} for name in list(quotes(prompt))[:8]]}


def copy_quotes(prompt):
    """Writes the first sentence of each of the first passages."""
    firsts = {name: re.match(r"[A-Z].*?\.(?= |$)", text, re.MULTILINE) for name, text in quotes(prompt).items()}
    first, *rest = [f"{sentence[0]} [{name}]" for name, sentence in firsts.items() if sentence][:4]
    return {"report": f"{first}\n\n## Details\n\n{' '.join(rest)}"}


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
            "research": keep_all,
            "draft": copy_quotes,
            "settle": {"rulings": []},
            "repair": {"sentences": []},
            "translate": {"sentences": []},
            "chart": {"questions": []},
            "review": {"answers_the_question": True},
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

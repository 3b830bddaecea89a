"""Stand-ins for the vendors' command-line tools and search APIs, answering as their documentation says."""

import json
import sys

from loopback import Response

PROGRAMS = {"claude-code": "claude", "gemini-cli": "gemini", "codex": "codex"}
_SCRIPT = """
import json, os, pathlib, re, subprocess, sys, time
me = pathlib.Path(sys.argv[0])
role = json.loads(me.with_suffix(".json").read_text())
if sys.argv[1:] == ["features", "list"]:
    print("\\n".join(f"{name}    stable    true" for name in role["features"]))
    sys.exit()
for word in sys.argv[1:]:
    feature = re.match(r"--(?:disable=|config=features[.])(\\w+)", word)
    if feature and feature[1] not in role["features"]:
        sys.exit(f"Error: Unknown feature flag: {feature[1]}")
given = [*sys.argv[1:], os.environ.get("GEMINI_SYSTEM_MD", "")]
named = [pathlib.Path(word.rpartition("=")[2].strip('"')) for word in given]
files = {path.name: path.read_text() for path in named if path.parent == pathlib.Path.cwd().parent}
call = dict(arguments=sys.argv[1:], stdin=sys.stdin.read(), variables=dict(os.environ), files=files)
call.update(folder=os.getcwd(), folder_holds=os.listdir())
if role["lock"]:
    holder = "import fcntl, sys, time; f = open(sys.argv[1], 'w'); fcntl.flock(f, fcntl.LOCK_EX); print(flush=True)"
    subprocess.Popen([sys.executable, "-c", holder + "; time.sleep(100)", role["lock"]], stdout=-1).stdout.readline()
with me.with_suffix(".calls").open("a") as calls:
    calls.write(json.dumps(call) + "\\n")
print(role["out"], flush=True)
print(role["err"], file=sys.stderr)
time.sleep(100 * role["hangs"])
sys.exit(role["status"])
"""


class Clis:
    """Makes its folder the whole PATH and the tools' home, so that no real tool or login can be found."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
        monkeypatch.setenv("CODEX_HOME", str(folder))

    def install(self, provider, out="", err="", status=0, hangs=False, lock="", features=("shell_tool", "apps")):
        """With `lock`, it starts a child that holds a lock on that file for as long as it lives.

        `features` are those that this version of Codex knows.
        """
        program = self.folder / PROGRAMS[provider]
        program.write_text(f"#!{sys.executable} -I\n{_SCRIPT}")
        program.chmod(0o755)
        role = {"out": out, "err": err, "status": status, "hangs": hangs, "lock": str(lock), "features": features}
        program.with_suffix(".json").write_text(json.dumps(role))

    def answer(self, provider, text):
        self.install(
            provider, {"claude-code": claude_says, "gemini-cli": gemini_says, "codex": codex_says}[provider](text)
        )

    def calls(self, provider):
        log = self.folder / f"{PROGRAMS[provider]}.calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def lines(*events):
    return "\n".join(map(json.dumps, events))


def claude_says(text, urls=(), **changes):
    usage = {"inputTokens": 60, "cacheReadInputTokens": 40, "outputTokens": 20}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": text, "total_cost_usd": 0.02}
    found = {"query": "q", "results": ["Commentary.", {"content": [{"title": "", "url": url} for url in urls]}]}
    return lines(
        {"type": "system", "subtype": "init"},
        {"type": "user", "tool_use_result": "Error: one search failed"},
        {"type": "user", "tool_use_result": found},
        result | {"modelUsage": {"some-model": usage}} | changes,
        {"type": "system", "subtype": "after"},
    )


def gemini_says(text):
    stats = {"models": {"some-model": {"tokens": {"prompt": 100, "candidates": 15, "thoughts": 5}}}}
    return "Loaded cached credentials.\n" + json.dumps({"response": text, "stats": stats}, indent=2)


def codex_says(text):
    return lines(
        {"type": "error", "message": "Reconnecting... 1/5"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Searching now."}},
        {"type": "item.completed", "item": {"type": "web_search", "query": "q"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
        {"type": "turn.completed", "usage": {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 20}},
    )


def anthropic_reply(text, urls=(), stop="end_turn", error=None):
    pages = [{"type": "web_search_result", "url": url, "title": "", "encrypted_content": "x"} for url in urls]
    failed = {"type": "web_search_tool_result_error", "error_code": error}
    cited = [{"type": "web_search_result_location", "url": url, "cited_text": ""} for url in urls[-1:]]
    return {
        "content": [
            {"type": "text", "text": "I'll search the web for that."},
            {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "q"}},
            {"type": "web_search_tool_result", "tool_use_id": "s1", "content": failed if error else pages},
            {"type": "text", "text": text[:9]},
            {"type": "text", "text": text[9:], "citations": cited},
        ],
        "stop_reason": stop,
        "usage": {"input_tokens": 100, "output_tokens": 20, "server_tool_use": {"web_search_requests": 1}},
    }


def openai_reply(text, urls=(), search="completed", status="completed"):
    notes = [{"type": "url_citation", "url": url, "start_index": 0, "end_index": 1} for url in urls]
    return {
        "status": status,
        "error": None,
        "output": [
            {"type": "reasoning", "summary": []},
            {"type": "web_search_call", "status": search, "action": {"type": "search", "query": "q"}},
            {"type": "message", "content": [{"type": "output_text", "text": text, "annotations": notes}]},
        ],
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def gemini_reply(text, urls=(), ending="STOP"):
    grounding = {
        "webSearchQueries": ["q"],
        "groundingChunks": [{"web": {"uri": url, "title": "a.test"}} for url in urls],
        "groundingSupports": [{"segment": {"endIndex": 9}, "groundingChunkIndices": [0]}] if urls else [],
    }
    content = {"role": "model", "parts": [{"text": "The user asks about tides.", "thought": True}, {"text": text}]}
    return {
        "candidates": [{"content": content, "finishReason": ending, "groundingMetadata": grounding}],
        "usageMetadata": {"promptTokenCount": 30, "toolUsePromptTokenCount": 70, "candidatesTokenCount": 20},
    }


def anthropic_error(status, kind, message):
    return Response({"type": "error", "error": {"type": kind, "message": message}}, status)


def openai_error(status, code, message):
    return Response({"error": {"message": message, "type": code, "param": None, "code": code}}, status)


def gemini_limit(period, delay):
    """The words are the same for a limit per minute and one per day, and there is no Retry-After."""
    quota = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    message = "You exceeded your current quota, please check your plan and billing details."
    return Response(
        {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}, 429
    )

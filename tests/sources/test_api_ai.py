import json
import threading

import pytest
from loopback import HANG, Response, page
from outside import BULGES, FILLER, MOON, TIDES
from stand_ins import Clis, anthropic_error, anthropic_reply, gemini_limit, gemini_reply, openai_error, openai_reply

import drp
from drp._errors import CancelledError, SourceError, UsageError
from drp._llm import transport
from drp._llm.completion import Completion
from drp._settings import Settings
from drp._sources.ai.answers import as_document, statements_in
from drp._sources.ai.pool import rank_providers

CLAUDE, GPT, GEMINI = "anthropic:claude-sonnet-4-5", "openai:gpt-5", "gemini:gemini-3.8-flash"
PATHS = {
    CLAUDE: "/anthropic/v1/messages",
    GPT: "/openai/responses",
    GEMINI: "/gemini/v1beta/models/gemini-3.8-flash:generateContent",
}
REPLIES = {CLAUDE: anthropic_reply, GPT: openai_reply, GEMINI: gemini_reply}
PARAPHRASE = "The gravity of the Moon pulls on the water, so the sea rises and falls."
LENGTH = "How long is the Varnholm Bridge?"


@pytest.fixture(autouse=True)
def clis(outside, tmp_path, monkeypatch):
    outside.set(sources="api_ai", depth_cap=1)
    monkeypatch.setattr(transport, "BACKOFF", (0, 0, 0))
    for vendor, variable in {"anthropic": "ANTHROPIC", "openai": "OPENAI", "gemini": "GOOGLE_GEMINI"}.items():
        monkeypatch.setenv(f"{variable}_BASE_URL", f"{outside.server.url}/{vendor}")
        monkeypatch.setenv(f"{vendor.upper()}_API_KEY", f"key-of-{vendor}")
    return Clis(tmp_path / "bin", monkeypatch)


def said(documents):
    return [s.text for where, document in documents.items() if where.startswith("drp:") for s in document.sentences]


def one_question(question, **options):
    """A run whose plan is the question alone."""
    return drp.research(question, review_plan=True, on_plan=lambda _: [question], **options)


@pytest.mark.parametrize("name", PATHS)
def test_a_statement_is_web_evidence_only_where_a_cited_page_bears_it_out(outside, name):
    url, invented = outside.serve("a.test/a", page("How tides work", f"{MOON}\n{FILLER}")), outside.url("gone.test/x")
    outside.set(api_ai=name)
    outside.routes[PATHS[name]] = REPLIES[name](f"{PARAPHRASE} {BULGES[:-1]} ({invented}).", [url])
    events = []
    result = one_question(TIDES, on_event=events.append)
    claims = {claim.text: claim for claim in result.claims}
    sources = {source.id: source.location for source in result.sources}
    assert (claims[MOON].source_class, sources[claims[MOON].citations[0].source]) == ("WEB", url)
    assert (claims[BULGES].source_class, claims[BULGES].confidence) == ("API_AI", "LOW")
    assert sources[claims[BULGES].citations[0].source].startswith(f"drp://consultation/{name}/")
    assert "gone.test" not in result.report
    asked = outside.asked(PATHS[name])
    assert f"key-of-{name.partition(':')[0]}" in str(asked[0].headers)
    logged = [event.data["query"] for event in events if event.kind == "request" and event.data["service"] == name]
    assert all(json.dumps(prompt).encode() in request.body for prompt, request in zip(logged, asked, strict=True))
    assert (result.usage.input_tokens, result.usage.output_tokens) == (100 * len(asked), 20 * len(asked))
    assert result.usage.cost > 0.01 * len(asked)


def test_a_paused_search_goes_on_from_what_it_has_said(outside):
    outside.set(api_ai=CLAUDE)
    paused = anthropic_reply(MOON, stop="pause_turn")
    outside.routes[PATHS[CLAUDE]] = (paused, anthropic_reply(BULGES, error="max_uses_exceeded"))
    hits, documents = outside.search("api_ai")
    assert outside.asked(PATHS[CLAUDE])[1].json["messages"][1] == {"role": "assistant", "content": paused["content"]}
    [document] = documents.values()
    assert {each.text for hit in hits.hits for each in document.between(hit.start, hit.end)} == {MOON, BULGES}


@pytest.mark.parametrize(
    ("name", "reply", "reason"),
    [
        (CLAUDE, anthropic_reply(MOON, error="unavailable"), r"its web search failed \(unavailable\)"),
        (CLAUDE, anthropic_reply(MOON, stop="pause_turn"), "still searching"),
        (CLAUDE, anthropic_reply(MOON, stop="refusal"), "declined"),
        (CLAUDE, Response({"type": "error"}, 401), "Check ANTHROPIC_API_KEY"),
        (CLAUDE, anthropic_error(529, "overloaded_error", "Overloaded"), "answered 529: Overloaded"),
        (GPT, openai_reply(MOON, search="failed"), "its web search failed"),
        (GPT, openai_reply("", status="incomplete"), "empty"),
        (GPT, Response({"error": {}}, 404), "is unknown to its server"),
        (GPT, {"output": 3}, "not as documented"),
        (GEMINI, gemini_reply(MOON, ending="RECITATION"), r"declined to answer \(RECITATION\)"),
        (GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}}, r"declined to answer \(SAFETY\)"),
        (GEMINI, Response({"error": {"message": "API key not valid."}}, 400), "Check GEMINI_API_KEY"),
        (GEMINI, Response({"error": {"message": "No search for key-of-gemini"}}, 400), r"400: No search for \[key\]"),
    ],
)
def test_a_failure_is_not_an_answer(outside, name, reply, reason):
    outside.set(api_ai=name)
    outside.routes[PATHS[name]] = reply
    with pytest.raises(SourceError, match=f"^{name}: .*{reason}"):
        outside.search("api_ai")


@pytest.mark.parametrize(
    ("name", "busy"),
    [
        (CLAUDE, anthropic_error(529, "overloaded_error", "Overloaded")),
        (GPT, openai_error(429, "rate_limit_exceeded", "Rate limit reached")),
        (GEMINI, gemini_limit("Minute", "0.01s")),
    ],
)
def test_a_busy_vendor_is_asked_again(outside, name, busy):
    outside.set(api_ai=name)
    outside.routes[PATHS[name]] = (busy, REPLIES[name](MOON))
    assert MOON in said(outside.search("api_ai")[1])


@pytest.mark.parametrize(
    ("name", "spent"),
    [
        (CLAUDE, anthropic_error(400, "invalid_request_error", "Your credit balance is too low")),
        (GPT, openai_error(429, "insufficient_quota", "You exceeded your current quota")),
        (GEMINI, gemini_limit("Day", "1s")),
    ],
)
def test_a_spent_quota_is_not_asked_again(outside, name, spent):
    outside.set(api_ai=name)
    outside.routes[PATHS[name]] = spent
    with pytest.raises(SourceError, match=r"quota .* is spent"):
        outside.search("api_ai")
    assert len(outside.asked(PATHS[name])) == 1


def test_a_vendor_that_hangs_is_given_up(outside):
    outside.set(api_ai=GPT, ai_seconds=0.3)
    outside.routes[PATHS[GPT]] = HANG
    with pytest.raises(SourceError, match="did not answer within"):
        outside.search("api_ai")


def test_service_urls_come_before_the_vendors_variable(outside):
    outside.set(api_ai=GPT, service_urls=f"openai={outside.server.url}/gateway")
    outside.routes["/gateway/responses"] = openai_reply(MOON)
    assert said(outside.search("api_ai")[1]) == [MOON]


@pytest.fixture
def grounded(outside):
    """Gemini, citing a page of a.test through a link that robots.txt forbids."""
    url = outside.add("a.test/a", page("How tides work", f"{MOON}\n{FILLER}"))
    link = outside.serve("vertex.test/grounding-api-redirect/1", Response("", 302, {"Location": url}))
    outside.routes["/robots.txt"] = "User-agent: *\nDisallow: /grounding-api-redirect\n"
    outside.routes[PATHS[GEMINI]] = gemini_reply(PARAPHRASE, [link])
    outside.set(api_ai=GEMINI)
    return url


def test_the_sites_that_gemini_names_are_searched_for_its_pages(outside, grounded):
    outside.set(sources="api_ai,web")
    result = drp.research(TIDES)
    assert any(request.query["q"].endswith(" site:a.test") for request in outside.asked("/search"))
    assert grounded in [source.location for source in result.sources]
    assert not outside.asked("/grounding")


def test_geminis_redirects_are_not_followed_and_no_engine_is_asked_without_the_web(outside, grounded):
    hits, _ = outside.search("api_ai")
    assert "the source web is needed" in hits.unread["a.test"]
    assert [request.path for request in outside.server.requests] == [PATHS[GEMINI]]


@pytest.mark.parametrize(
    ("text", "routes", "first"),
    [
        ("How did the Hanseatic League decline?", {}, "claude-code"),
        ("What is the latest news on fusion power?", {}, GEMINI),
        ("How does Python's asyncio cancel a task?", {}, "codex"),
        ("Why does iron rust?", {}, "claude-code"),
        ("What is the latest news on fusion power?", {"recent": "tavily"}, "tavily"),
        ("How did the Hanseatic League decline?", {"technical": "gemini"}, GEMINI),
    ],
)
def test_a_query_goes_to_the_vendor_that_is_strong_in_it(text, routes, first):
    assert rank_providers(["tavily", "codex", GEMINI, "claude-code"], text, Settings(ai_routes=routes))[0] == first


def test_another_vendor_stands_in_for_one_that_is_missing_or_failing(outside, clis):
    outside.set(api_ai="claude-code,codex,gemini-cli")
    clis.install("codex", err="Not logged in", status=1)
    clis.answer("gemini-cli", MOON)
    result = drp.research(TIDES, subagent_cap=1)
    assert result.plan.ai_routes["q1"] == "claude-code, codex"
    assert [claim.source_class for claim in result.claims if claim.text == MOON] == ["API_AI"]
    missing, failing = result.diagnostics["api_ai"].errors
    assert "npm install -g @anthropic-ai/claude-code" in missing
    assert "codex login" in failing
    assert len(clis.calls("codex")) == 1 < len(clis.calls("gemini-cli"))


def test_only_the_routed_vendor_is_asked_and_none_that_merely_exists(outside, clis):
    for provider in ("claude-code", "codex", "gemini-cli"):
        clis.answer(provider, MOON)
    outside.set(api_ai="claude-code,codex")
    assert said(outside.search("api_ai", hints=["codex"])[1]) == [MOON]
    assert clis.calls("claude-code") == clis.calls("gemini-cli") == outside.server.requests == []


@pytest.mark.parametrize(
    ("question", "one", "other"),
    [
        (LENGTH, "The Varnholm Bridge is 420 metres long.", "The Varnholm Bridge is 610 metres long."),
        (
            "Is the Varnholm Bridge open to cyclists?",
            "The Varnholm Bridge is open to cyclists.",
            "The Varnholm Bridge is not open to cyclists.",
        ),
        (
            "Who designed the Varnholm Bridge?",
            "The Varnholm Bridge was designed by Ingrid Solberg.",
            "The Varnholm Bridge was designed by Tomas Keller.",
        ),
    ],
)
def test_vendors_that_disagree_are_a_conflict(outside, clis, question, one, other):
    outside.set(api_ai="claude-code,gemini-cli")
    clis.answer("claude-code", one)
    clis.answer("gemini-cli", other)
    result = one_question(question)
    texts = {claim.id: claim.text for claim in result.claims}
    assert [{texts[claim] for claim in conflict.claims} for conflict in result.conflicts] == [{one, other}]


def test_two_names_that_can_both_be_right_are_no_conflict(outside, clis):
    outside.set(api_ai="claude-code,gemini-cli")
    clis.answer("claude-code", "The Varnholm Bridge is used by Nordic Rail.")
    clis.answer("gemini-cli", "The Varnholm Bridge is used by Keller Freight.")
    result = one_question("Who uses the Varnholm Bridge?")
    assert (len(result.claims), result.conflicts) == (2, [])


def test_vendors_that_agree_are_still_only_an_ais_word(outside, clis):
    outside.set(api_ai="claude-code,gemini-cli")
    clis.answer("claude-code", "The Varnholm Bridge is 420 metres long.")
    clis.answer("gemini-cli", "The Varnholm Bridge is about 420 metres long.")
    result = one_question(LENGTH)
    assert {claim.confidence for claim in result.claims} == {"LOW"}
    assert (result.conflicts, result.verdict) == ([], "CONVERGED_WITH_GAPS")


def test_a_page_outweighs_the_vendor_that_it_contradicts(outside, clis):
    true = "The Varnholm Bridge is 420 metres long."
    url = outside.serve("a.test/a", page("The Varnholm Bridge", f"{true}\n{FILLER}"))
    outside.set(api_ai="claude-code,codex")
    clis.answer("claude-code", f"{true} ({url})")
    clis.answer("codex", true.replace("420", "610"))
    [conflict] = one_question(LENGTH).conflicts
    assert "only an AI's word" in conflict.note


def test_vendors_run_side_by_side_and_each_within_its_cap(outside):
    both, open_now, most, arrived = threading.Barrier(2), [], [], set()

    def reply(name):
        def answer(request):
            open_now.append(name)
            most.append(open_now.count(name))
            if name not in arrived:
                arrived.add(name)
                both.wait(30)
            open_now.remove(name)
            return REPLIES[name](MOON)

        return answer

    outside.set(api_ai=f"{CLAUDE},{GPT}", ai_calls_at_once=1)
    outside.routes |= {PATHS[name]: reply(name) for name in (CLAUDE, GPT)}
    drp.research(TIDES)
    assert not both.broken
    assert len(most) > 2
    assert max(most) == 1


def test_a_resumed_run_repeats_no_consultation(outside, clis):
    outside.set(api_ai="claude-code", cache_days=0)
    clis.answer("claude-code", MOON)

    def stop_after_one(event):
        if event.kind == "step" and "claude-code" in event.message:
            raise CancelledError(event.run_id)

    with pytest.raises(CancelledError) as stopped:
        one_question(TIDES, on_event=stop_after_one)
    result = drp.resume(str(stopped.value))
    prompts = [call["stdin"] for call in clis.calls("claude-code")]
    assert result.answered
    assert len(prompts) == len(set(prompts)) == result.usage.model_calls


def test_a_consultation_that_the_budget_does_not_cover_is_not_made(outside, clis):
    outside.set(api_ai="claude-code", max_tokens=5000)
    clis.answer("claude-code", MOON)
    with pytest.raises(SourceError, match="claude-code: the token budget was reached"):
        outside.search("api_ai")
    assert clis.calls("claude-code") == []


def test_a_name_in_the_vault_reaches_no_outside_ai(outside, clis, make_vault):
    secret = "Zorblatt Quince"
    vault = make_vault(
        {f"{secret}.md": f"# Tides\n\n{secret} says that the sea rises and falls with the tides at dawn."}
    )
    outside.set(sources="vault,api_ai", api_ai=f"claude-code,{GPT}", vault=vault, depth_cap=2)
    clis.answer("claude-code", MOON)
    outside.routes[PATHS[GPT]] = openai_reply(BULGES)
    result = drp.research(TIDES, fact_check=True)
    calls, requests = clis.calls("claude-code"), outside.asked(PATHS[GPT])
    assert secret in result.report
    assert calls and requests
    assert "zorblatt" not in f"{calls} {outside.server.requests}".lower()
    assert str(vault) not in str(calls)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_ai": "bard"}, r"names 'bard'. Choose from: claude-code\[:MODEL\]"),
        ({"api_ai": "anthropic"}, "anthropic:MODEL"),
        ({"api_ai": "ollama:llama3"}, "Choose from"),
        ({"api_ai": "codex"}, "npm install -g @openai/codex"),
        ({"api_ai": GPT, "ai_routes": "code=codex"}, "gives code to 'codex', which neither"),
    ],
)
def test_bad_settings_name_the_fix(outside, settings, message):
    outside.set(**settings)
    with pytest.raises(UsageError, match=message):
        drp.research(TIDES)


def test_a_missing_key_does_not_stop_a_run_that_has_other_sources(outside, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    outside.set(sources="web,api_ai", api_ai=GPT)
    outside.add_article("a.test/a", MOON)
    result = one_question(TIDES)
    assert result.answered
    assert "set OPENAI_API_KEY" in result.diagnostics["api_ai"].errors[0]


@pytest.mark.parametrize(
    "text",
    [
        "Tides turn twice a day (https://a.test/Tide_(sea)).",
        "Tides turn twice a day ([a.test](https://a.test/a?utm_source=openai), [b](https://b.test)).",
        "Tides turn twice a day.[1][2]\n\n**Sources:**\n- [Tides](https://a.test/a)",
        "Tides turn twice a day[1](https://a.test/a). Sources: [A](https://a.test/a), [B](https://b.test/b)",
        "[Tides](https://a.test/a) turn twice a day www.a.test/a.",
        "Tides turn twice a day. \ue200cite\ue202turn0search1\ue201",
        "Let me look that up.\n\nTides turn twice a day. I could not find why. NOTHING FOUND",
    ],
)
def test_a_statement_holds_no_address_and_no_aside(text):
    document = as_document(Completion(text=text))
    assert [document.sentences[n].text for n in statements_in(document)] == ["Tides turn twice a day."]


def test_the_unfinished_sentence_of_a_cut_off_answer_is_dropped():
    document = as_document(Completion(text=f"{MOON} The highest tide on record reached 1", is_cut_off=True))
    assert [sentence.text for sentence in document.sentences] == [MOON]

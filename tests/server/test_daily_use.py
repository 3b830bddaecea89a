"""Follow-ups, stale tabs, Back, reload and signing in, in a real Chromium."""

import unicodedata

import pytest
from browsing import PHONE, assert_accessible, press
from playwright.sync_api import expect
from served import store_report
from support import QUESTION

from drp._records import Request
from drp._store import Store

TOKEN = "a+token/with=signs&more"


@pytest.fixture(scope="module")
def finished(shared_server):
    return shared_server.settled(shared_server.start(QUESTION, depth_cap=1))["run_id"]


def test_a_thread_reads_as_one_page_and_the_list_links_each_run_to_its_origin(page, served, finished):
    page.set_viewport_size(PHONE)
    page.goto(f"/runs/{finished}")
    expect(page.locator(".saved").first).to_contain_text("saving was switched off")
    page.get_by_label("Ask a follow-up").first.fill("What does it cost to run?")
    page.keyboard.press("Enter")
    expect(page.locator(".report h1")).to_have_text([QUESTION, "What does it cost to run?"])
    expect(page.locator(".report h1").last).to_be_in_viewport()
    page.locator(".report").last.locator(".statement").first.click()
    expect(page.locator("#pane mark").first).to_be_visible()
    assert_accessible(page)
    last = served.http.get("/runs/last").json()
    assert (last["kind"], last["parent"]) == ("ask", finished)

    with Store() as store:
        whole = store.create(Request(question="Tides", kind="map"), "cancelled").run_id
        store.create(Request(question="Neap tides", parent=whole), "cancelled")
        assert store.find("last").run_id == whole
    page.goto("/runs")
    expect(page.locator(f"li:has(> [href$='{last['run_id']}']) .found")).to_have_text(f"Follow-up of {QUESTION}")
    expect(page.get_by_text("Neap tides")).to_be_hidden()
    page.get_by_text("Map, with 1 report").click()
    expect(page.get_by_text("Neap tides")).to_be_visible()
    assert_accessible(page)


def test_a_plan_keeps_what_was_typed_and_a_stale_one_changes_nothing(page, served):
    run = served.settled(served.start(QUESTION, review_plan=True, depth_cap=1))["run_id"]
    page.goto(f"/runs/{run}")
    first, added = page.get_by_label("Sub-query 1"), page.locator(".plan textarea").last
    for text, refusal in {"???": "no words", first.input_value().upper(): "twice"}.items():
        added.fill(text)
        press(page, "Save the edits")
        expect(page.get_by_role("alert").first).to_contain_text(refusal)
    added.fill("Is it loud?")
    press(page, "Cancel the run")
    press(page, "Resume")
    expect(added).to_have_value("Is it loud?")
    press(page, "Save the edits")
    expect(page.get_by_role("status")).to_have_text("Your edits are saved.")

    served.http.post(f"/runs/{run}/resume", json={"approve": True})
    served.settled(run)
    result = served.http.get(f"/runs/{run}/result").json()
    first.fill("Why does sourdough rise?")
    press(page, "Approve and research")
    expect(page.get_by_role("alert").first).to_contain_text("This run has finished")
    expect(first).to_have_value("Why does sourdough rise?")
    assert served.http.post(f"/runs/{run}/resume", json={"plan": ["Why?"]}).status_code == 409
    page.get_by_role("link", name="Open the run").click()
    expect(page.locator(".report h1")).to_have_text(QUESTION)
    assert served.http.get(f"/runs/{run}/result").json() == result
    assert served.http.post(f"/runs/{run}/resume", json={"plan": ["Is it loud?"], "replan": True}).status_code == 202
    assert [sub["text"] for sub in served.settled(run)["sub_queries"]] == ["Is it loud?"]


def test_just_go_takes_what_was_typed_but_not_a_non_answer(page, served):
    run = served.settled(served.start("Sourdough", depth_cap=1, persist=True))["run_id"]
    page.goto(f"/runs/{run}")
    page.get_by_label("What do you want to find out").fill("why it rises slowly")
    page.get_by_label("In which field").fill("Not sure.")
    press(page, "Just go")
    expect(page.locator(".saved")).to_contain_text("Saved as")
    result = served.http.get(f"/runs/{run}/result").json()
    assert [sub["text"] for sub in result["sub_queries"]] == ["Sourdough why it rises slowly"]
    page.locator(".saved .opens").click()
    expect(page.locator(".saved .opens")).to_contain_text("into a new tab")


def test_a_report_says_why_it_was_not_saved_and_an_export_gives_its_warning(page, served, finished):
    run = served.settled(served.start("Who designed the Zorblax viaduct?", depth_cap=1, persist=True))["run_id"]
    page.goto(f"/runs/{run}")
    expect(page.locator(".saved")).to_contain_text("it answers nothing")
    for each, (name, warning) in {run: ("bibtex", "cites no source"), finished: ("bundle", "Fingerprint: ")}.items():
        page.goto(f"/runs/{each}")
        page.get_by_text("Export", exact=True).first.click()
        page.get_by_label("Format").first.select_option(name)
        with page.expect_download() as download:
            press(page, "Download")
        assert download.value.suggested_filename.endswith((".bib", ".zip"))
        expect(page.get_by_role("status")).to_contain_text(warning)


def test_an_audit_survives_reload_and_back_but_not_a_failed_one(page):
    page.goto("/audit")
    text = page.get_by_label("Audit anyone’s report")
    text.fill("A heat pump has 9,000 valves ([[Heat pump]]).")
    press(page, "Check it")
    expect(page.locator(".verdicts .opens")).to_have_count(1)
    page.reload()
    page.goto("/runs")
    page.go_back()
    expect(text).to_have_value("A heat pump has 9,000 valves ([[Heat pump]]).")
    expect(page.locator(".verdicts .badge")).to_have_count(1)
    text.fill(" ")
    press(page, "Check it")
    expect(page.get_by_role("alert")).to_contain_text("no statements")
    expect(page.locator(".verdicts")).to_have_count(0)


def test_the_pane_keeps_the_name_in_view_and_takes_page_down_and_back(page):
    days = "\n\n".join(f"On day {day} the tide came in as usual." for day in range(60))
    run = store_report("Tides", {"Log.md": f"{days}\n\n## To do\n\n![[chart.png]]\n"})
    page.set_viewport_size(PHONE)
    page.goto(f"/runs/{run}")
    page.get_by_role("link", name="On day 30 ").click()
    expect(page.locator("#pane mark")).to_be_in_viewport()
    position = page.evaluate("scrollY")
    for _ in range(12):
        page.keyboard.press("PageDown")
    expect(page.locator("#pane mark")).not_to_be_in_viewport()
    expect(page.locator("#pane h2")).to_be_in_viewport()
    assert page.evaluate("scrollY") == position
    page.get_by_role("link", name="Read all of it").click()
    expect(page.locator(".excerpt")).to_contain_text("To do")
    expect(page.locator(".excerpt")).to_contain_text("chart.png")
    page.go_back()
    expect(page.locator("#pane")).to_be_visible()
    page.go_back()
    expect(page.locator("#pane")).to_be_hidden()
    expect(page.get_by_role("link", name="On day 30 ")).to_be_in_viewport()


def test_errors_searches_and_long_questions_suit_a_browser(page, room, finished):
    page.set_viewport_size(PHONE)
    page.goto("/runs/nothing")
    expect(page.locator(".error")).to_have_text("There is no run 'nothing'. The Runs page lists them all.")
    page.goto("/")
    page.get_by_label("What do you want to know?").fill("???")
    press(page, "Research")
    expect(page.get_by_role("alert")).to_contain_text('Ask one such as "Why')
    with Store() as store:
        run = store.create(Request(question="Why is it so? " * 280), "cancelled").run_id
    page.goto(f"/runs/{run}")
    expect(page.locator("progress")).to_be_in_viewport()
    page.goto("/runs?q=confidence")
    expect(page.locator("main")).to_contain_text("No run has")
    (room.vault / unicodedata.normalize("NFD", "Crème.md")).write_text("Cream is whipped cold.")
    page.goto("/vault?q=crème+")
    expect(page.locator(".paths .opens")).to_have_count(1)


def test_a_first_start_with_a_token_and_an_empty_vault_that_is_read_only(page, room, tmp_path):
    vault = tmp_path / "vault"
    (vault / ".obsidian").mkdir(parents=True)
    with room.serve(vault=vault, DRP_HOME=str(tmp_path / "home"), DRP_SERVER_TOKEN=TOKEN) as served:
        page.goto(f"{served.url}/vault")
        page.get_by_label("Token").fill("wrong")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("not this server’s token")
        assert_accessible(page)
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Sign in")
        expect(page.locator(".notice")).to_contain_text("no notes yet")
        assert [cookie["name"] for cookie in page.context.cookies()] == [f"drp_token_{served.url.split(':')[-1]}"]
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()

        (vault / "Bees.md").write_text("Bees swarm when the hive is crowded.")
        vault.chmod(0o555)
        page.goto(f"{served.url}/?token={TOKEN.replace('&', '%26')}")
        page.get_by_label("What do you want to know?").fill("Why do bees swarm?")
        press(page, "Research")
        expect(page.locator(".saved.warning")).to_contain_text("read-only. It stays in the run store, and Export")
        assert page.locator(".quoted .opens").first.get_attribute("href").startswith("obsidian://open?path=")
        vault.chmod(0o755)

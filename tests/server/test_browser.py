"""The web app, and the exported page, in a real Chromium."""

from browsing import HOSTILE, PHONE, assert_accessible, press
from excerpted import store_excerpts
from playwright.sync_api import expect
from served import store_report
from support import QUESTION

from drp._records import Claim, Conflict, Row, Table
from drp._store import Store


def disputed_report():
    def alter(draft):
        both = Claim(
            id="both", sub_query=None, text="Both concern the pier.", source_class="INFERRED", basis=["c1", "c3"]
        )
        table = Table(columns=["Depth"], rows=[Row(subject="Harbour", cells=["c4"])])
        first, second = draft.sections
        return draft.replace(
            claims=[*draft.claims, both.replace(reasoning="they name it")],
            sections=[first, second.replace(paragraphs=[["c3", "c5"]], table=table)],
            synthesis=["both"],
            conflicts=[Conflict(claims=["c2", "c5"], note="Neither is better supported.")],
        )

    text = HOSTILE.replace("<", "&lt;")
    pages = {
        f"{'long' * 30}.md": f"---\ntitle: '<b>Pier</b>'\nurl: javascript:alert(1)\n---\n"
        f"The pier says {text}. It is 90 metres long.",
        "https://port.example/pier": "The pier is of granite. The harbour is deep. The pier is 40 metres long.",
    }
    return store_report(f"Piers {HOSTILE}", pages, alter)


def test_results_appear_while_typing_and_enter_starts_the_research(page):
    page.set_viewport_size(PHONE)
    page.goto("/")
    page.keyboard.type("why does the coil defro")
    first = page.locator("#instant li").first
    expect(first.locator("b mark")).to_have_text("Defrosting")
    assert first.get_by_role("link", name="Open").get_attribute("href").endswith("/Cold%20weather.md")
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(first.locator(".passage")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#question")).to_be_focused()
    page.get_by_label("Save in my vault").uncheck()
    page.locator("#question").press("Enter")
    page.wait_for_url("**/runs/*")


def test_a_new_note_is_found_and_its_text_stays_text(page, room):
    note = room.vault / "Zebras & co.md"
    note.write_text(f"Zebras write `{HOSTILE}` on walls.")
    try:
        page.goto(f"/search?q=zebras {HOSTILE}")
        expect(page.locator(".snippet").first).to_contain_text(HOSTILE)
        assert_accessible(page)
        page.goto("/")
        page.locator("#question").fill("zebr")
        expect(page.locator("#instant .snippet")).to_contain_text(HOSTILE)
        assert page.locator("#instant img, #instant script").count() == 0
        page.get_by_role("link", name="Related notes").click()
        expect(page.get_by_role("heading")).to_have_text("Notes like Zebras & co.md")
    finally:
        note.unlink()


def test_from_a_vague_question_to_a_quote_in_its_source(page, room):
    room.model.script["clarify"] = {
        "is_vague": True,
        "doubts": [{"question": "In which season?", "assumption": "Any."}],
    }
    room.hold_writing()
    page.goto("/")
    assert_accessible(page)
    page.get_by_label("Model").select_option("openai-compatible:scripted")
    page.get_by_label("What do you want to know?").fill("Heat pumps")
    page.keyboard.press("Enter")

    page.get_by_label("In which season?").fill(QUESTION)
    room.model.script["clarify"] = {"is_vague": False}
    assert_accessible(page)
    press(page, "Answer")

    page.get_by_label("Sub-query 2").fill("What does a heat pump cost to run?")
    assert_accessible(page)
    press(page, "Save the edits")
    expect(page.locator("textarea", has_text="cost to run")).to_be_visible()
    press(page, "Approve and research")

    expect(page.locator("#live li", has_text="cost to run")).to_contain_text("evidence in")
    assert room.is_writing.wait(120)
    assert_accessible(page)
    press(page, "Cancel the run")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    room.may_write.set()
    press(page, "Resume")

    statement = page.locator(".summary .statement").first
    statement.click()
    expect(page.locator("#pane .verdict")).to_contain_text("Supported")
    assert page.locator("#pane mark").first.inner_text() in statement.inner_text()
    assert [path.name.lower() for path in room.vault.glob("Reference*")] == ["reference — heat pumps.md"]
    page.get_by_role("link", name="Read all of it").click()
    expect(page.locator("mark:target")).to_be_in_viewport()


def test_a_report_is_read_by_keyboard_on_any_screen_and_its_text_stays_text(page):
    page.goto(f"/runs/{disputed_report()}")
    left, right = (side.bounding_box() for side in page.locator(".dispute li").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    expect(page.get_by_text("CONVERGED_WITH_GAPS")).to_be_hidden()
    page.locator(".statement").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#pane mark")).to_contain_text(HOSTILE)
    assert page.locator(".report").bounding_box()["x"] + 300 < page.locator("#pane").bounding_box()["x"]
    assert not page.locator("img, main script, b, [href^=javascript]").count() and HOSTILE in page.title()
    assert_accessible(page)

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.keyboard.type("jjj")
    expect(page.locator("#pane mark")).to_have_text("It is 90 metres long.")
    expect(page.locator("#pane mark")).to_be_in_viewport()
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(page.locator("#pane")).to_be_hidden()
    expect(page.locator(".dispute .statement").first).to_be_focused()


def test_excerpts_keep_their_form_and_open_in_their_source(page):
    with Store() as store:
        run = store_excerpts(store)
    page.goto("/runs")
    expect(page.locator(f"li:has([href$='{run}']) .badge")).to_have_text("Partly answered")
    page.goto(f"/runs/{run}")
    expect(page.locator("h1")).to_have_text("how do I get a deleted file back?")
    passage = page.locator(".summary .passage")
    expect(passage.locator("strong")).to_have_text("Snapshots are kept for 30 days.")
    expect(passage.locator("ol > li[value='4'] pre")).to_contain_text("cp -a")
    expect(passage.locator("blockquote").last).to_have_text("Sync is not backup.")
    passage.get_by_role("cell", name="nowhere").click()
    expect(page.locator("#pane mark").first).to_have_text("Snapshots are kept for 30 days.")
    page.get_by_text("How this report was made").click()
    expect(page.get_by_text("CONVERGED_WITH_GAPS")).to_be_visible()
    assert_accessible(page)

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.keyboard.press("j")
    expect(page.locator("#pane mark")).to_have_text(["the tax folder", "old mail"])
    assert_accessible(page)


def test_the_exported_page_needs_nothing_else(page, tmp_path):
    page.goto(f"/runs/{disputed_report()}")
    page.get_by_text("Export").click()
    page.get_by_label("Format").select_option("html")
    with page.expect_download() as download:
        press(page, "Download")
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    page.get_by_role("link", name="Both concern the pier.").click()
    expect(page.locator("#pane mark")).to_have_count(2)
    assert not page.locator("img, [src], link").count()
    assert_accessible(page)


def test_a_pasted_report_is_audited_and_the_other_pages_can_be_used(page):
    page.set_viewport_size(PHONE)
    page.goto("/audit")
    page.get_by_label("Audit anyone’s report").fill(" ")
    press(page, "Check it")
    expect(page.get_by_role("alert")).to_contain_text("no statements")
    page.get_by_label("Audit anyone’s report").fill(
        "A heat pump has 9,000 valves.[^1] Nobody says this.\n\n[^1]: [[Heat pump]]"
    )
    press(page, "Check it")
    expect(page.locator(".verdicts .badge")).to_have_text(["Unsupported", "Uncited"])
    assert_accessible(page)
    disputed_report()
    for address, words in {"/runs?q=granite": HOSTILE, "/vault": "Broken.pdf", "/docs": "POST /runs"}.items():
        page.goto(address)
        expect(page.locator("main")).to_contain_text(words)
        assert_accessible(page)

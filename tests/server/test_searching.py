"""GET /search, search while typing, and the embedding in the background."""

import re
import time

from playwright.sync_api import expect
from served import Served
from test_browser import HOSTILE, PHONE, assert_accessible, page  # noqa: F401


def test_the_route_gives_the_list_that_the_command_does(served):
    best, _ = served.http.get("/search", params={"q": "Why does ice form on the coil?", "limit": 2}).json()
    assert list(best) == ["id", "location", "title", "heading", "text", "score", "relevant"]
    assert (best["location"], best["relevant"]) == ("Cold weather.md", True)
    assert served.http.get("/search").status_code == 400
    assert "No note matches" in served.http.get("/search", params={"q": "ice", "tag": "none"}).json()["detail"]


def test_a_server_embeds_the_vault_unasked(make_vault):
    with Served("--vault", make_vault({f"{n}.md": f"Hive {n} swarmed." for n in range(5)})) as server:
        for _ in range(1200):
            if not (left := server.http.get("/vault").json()["unembedded"]):
                break
            time.sleep(0.1)
    assert left == 0


def test_results_appear_while_typing_and_enter_starts_the_research(page):  # noqa: F811
    page.set_viewport_size(PHONE)
    page.goto("/")
    page.keyboard.type("why does the coil defro")
    first = page.locator("#instant li").first
    expect(first.locator("b mark")).to_have_text("Defrosting")
    expect(first.get_by_role("link", name="Open")).to_have_attribute("href", re.compile("^file:.*Cold%20weather.md$"))
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(first.locator(".passage")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#question")).to_be_focused()
    page.get_by_label("Save in my vault").uncheck()
    page.locator("#question").press("Enter")
    page.wait_for_url("**/runs/*")


def test_a_new_note_is_found_and_its_text_stays_text(page, room):  # noqa: F811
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

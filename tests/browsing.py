"""What the tests in a browser share."""

from axe_playwright_python.sync_playwright import Axe

HOSTILE = """<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>{{7*7}}"""
PHONE = {"width": 360, "height": 700}


def assert_accessible(page):
    assert [(v["id"], v["nodes"][0]["html"]) for v in Axe().run(page).response["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()

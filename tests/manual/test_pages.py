"""The manual's links lead somewhere, and its examples print what it shows.

Each page starts from the guide's set-up, and its fences are taken in order:

- `console` is run. `…` stands for any text, and dates and run ids may differ.
- `pycon` is run as a doctest.
- A fence with `title="NAME"` is saved as that file.
- In any other, only the names of drp's commands and flags are checked.
"""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from loopback import page as web_page
from outside import BULGES, FILLER, MOON
from stand_ins import anthropic_reply
from support import drp_here
from typer.main import get_command

from drp._cli import app

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
DATE_OR_RUN_ID = re.compile(r"\d{8}-[0-9a-f]{6}|\d{4}-\d\d-\d\d \d\d:\d\d|^\d{4}-\d\d-\d\d(?= · )", re.MULTILINE)
WAITING = 3  # the exit status of a run that waits for its user


def fences(page):
    return FENCE.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def has_examples(page):
    return any(language in ("console", "pycon") for language, _, _ in fences(page))


def demo_command():
    """Return the drp command that `make demo` runs."""
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8").replace("\\\n", "")
    return "drp " + re.search(r"^demo:.*\n\t@?\$\(EXAMPLE\) (.*)", makefile, re.MULTILINE)[1]


def output_of(command, monkeypatch):
    """Run a line of a console example, and return its standard output followed by its standard error."""
    if command == "make demo":
        command = demo_command()
    program, *arguments = shlex.split(command.removesuffix(" < /dev/null"))
    if program == "export":
        monkeypatch.setenv(*arguments[0].split("="))
        return ""
    if program == "drp":
        done = drp_here(*arguments)
    else:
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
    assert done.returncode == (WAITING if "--review-plan" in arguments else 0), done.stderr
    return done.stdout + done.stderr


def assert_shows(output, shown):
    """Assert that the output opens with the lines shown. A line of `…` stands for any lines."""
    pattern = ""
    for line in DATE_OR_RUN_ID.sub("…", shown).splitlines():
        if line == "…":
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(re.escape(part) for part in line.split("…")) + r"\n"
    assert re.match(pattern, output), f"The page shows:\n{shown}\nbut drp printed:\n{output}"


@pytest.fixture
def guide_set_up(tmp_path, monkeypatch):
    """A folder with the examples, and a copy of the example vault as `notes`."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "examples" / "vault", "notes")


@pytest.fixture
def tides_on_the_web(outside):
    outside.add_article("tides.test/how", f"{MOON} {BULGES}\n{FILLER}")


@pytest.fixture
def tides_from_an_ai(outside, monkeypatch):
    """An outside AI that makes two statements, and cites a page that supports the first."""
    url = outside.serve("tides.test/how", web_page("How tides work", f"{MOON}\n{FILLER}"))
    outside.routes["/anthropic/v1/messages"] = anthropic_reply(f"{MOON} {BULGES}", [url])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{outside.server.url}/anthropic")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")


STAND_INS = {"search-the-web.md": "tides_on_the_web", "ask-other-ais.md": "tides_from_an_ai"}


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, guide_set_up, monkeypatch, request):
    if page.name in STAND_INS:
        request.getfixturevalue(STAND_INS[page.name])
    if page.name not in ("README.md", "guide.md"):
        drp_here("init", "--vault", "notes")
    for language, file_name, text in fences(page):
        if file_name:
            Path(file_name).write_text(text, encoding="utf-8")
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            assert not doctest.DocTestRunner().run(session).failed
        elif language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                assert_shows(output_of(command, monkeypatch), shown)
    if page.name == "guide.md":
        assert list(Path("notes/Research").glob("Reference — *.md"))


def test_the_guide_goes_from_set_up_to_an_audit():
    guide = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
    assert re.findall(r"^\$ drp (\w+)", guide, re.MULTILINE) == ["init", "index", "run", "ask", "search", "verify"]


def test_the_lines_of_a_models_report_are_from_the_example():
    report = (ROOT / "examples" / "report-written-by-a-language-model.md").read_text(encoding="utf-8")
    page = ROOT / "docs" / "use-a-language-model.md"
    [shown] = [text for language, _, text in fences(page) if language == "markdown"]
    assert shown in report


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_and_flag_exists(page):
    commands = get_command(app).commands
    mentions = re.findall(r"(?:`|^|^\$ )drp ([a-z]+) ?([^`\n#]*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    for name, rest in mentions:
        if name not in commands:  # a sentence that starts with "drp"
            assert f"`drp {name}" not in prose(page)
            continue
        command = commands[name]
        command = getattr(command, "commands", {}).get(rest.partition(" ")[0], command)
        flags = {flag for param in command.params for flag in param.opts}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= flags, f"drp {name} {rest}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(README)] == []

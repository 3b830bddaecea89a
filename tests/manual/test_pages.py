import re
import shlex
from pathlib import Path

import pytest
from support import drp

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_guides_commands_print_what_it_shows(example_vault, monkeypatch):
    monkeypatch.chdir(example_vault.rename(example_vault.with_name("notes")).parent)
    commands = []
    for language, block in FENCE.findall((ROOT / "docs" / "guide.md").read_text(encoding="utf-8")):
        if language == "markdown":
            Path("answer.md").write_text(block, encoding="utf-8")
        if language != "console":
            continue
        for example in block.split("$ drp ")[1:]:
            command, *shown = example.splitlines()
            done = drp(*shlex.split(command))
            assert done.returncode == 0, done.stderr
            assert [line for line in shown if line != "…" and line not in done.stdout.splitlines()] == [], done.stdout
            commands.append(command.split()[0])
    assert commands == ["init", "index", "run", "ask", "search", "verify"]
    assert list(Path("notes/Research").glob("Reference — *.md"))

"""The contributors' page names only files and functions that exist."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src" / "drp"
PAGE = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")


def test_every_path_exists():
    paths = re.findall(r"`(_\w+/[\w/.]+|_\w+\.py)`", PAGE)
    assert len(paths) > 30
    assert [path for path in paths if not (SOURCE / path).exists()] == []


def test_every_name_is_defined_in_the_file_that_the_page_gives():
    places = re.findall(r"`([\w/]+\.py)`: `(\w+)`", PAGE)
    places += [(path, name) for name, path in re.findall(r"`(\w+)` (?:is )?in `([\w/]+\.py)`", PAGE)]
    assert len(places) > 20
    for path, name in places:
        definition = rf"^\s*(?:def |class )?{name}\b"
        assert re.search(definition, (SOURCE / path).read_text(encoding="utf-8"), re.MULTILINE), (path, name)

"""A report's fixed headings and commonest caveats in the question's language, and back."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from drp._report.outline import Block, Bullets, Nearest, Outline, Paragraph, Part
from drp._text.language import ENGLISH
from drp._text.words import capitalised

_LIST_WORD = re.compile("(?<=”) (?:or|and) (?=“)")
# Finds what may be fixed words: a heading, the end of the byline, a bold lead, or else a whole line.
_FIXED_LINE = re.compile(
    r"^(## |\d{4}-\d\d-\d\d · (?:.* · )?|\*\*(?=[^*\[]+\*\* )|)(.{1,400}?)(\*\* .*|)$", re.MULTILINE
)


@cache
def _catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("translations.toml").read_text(encoding="utf-8"))


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile("(.+?)".join(map(re.escape, template.split("{}"))))


def _translate(text: str, language: str) -> str:
    """Return a fixed text in the language, or as it is if the catalogue lacks it."""
    for english, versions in _catalogue().items():
        found = _pattern(english).fullmatch(text) or _pattern(english).fullmatch(capitalised(text))
        if found and language in versions:
            return versions[language].format(*(_LIST_WORD.sub(", ", part) for part in found.groups()))
    return text


def in_language(outline: Outline, language: str) -> Outline:
    if language == ENGLISH:
        return outline
    byline = " · ".join(_translate(part, language) for part in outline.byline.split(" · "))
    return replace(outline, byline=byline, parts=[_part(part, language) for part in outline.parts])


def _part(part: Part, language: str) -> Part:
    if part.kind == "appendix":  # the record of the run, which is for whoever looks into drp itself
        return part
    return Part(part.kind, _translate(part.title, language), [_block(block, language) for block in part.blocks])


def _block(block: Block, language: str) -> Block:
    match block:
        case Paragraph():
            return replace(block, text=_translate(block.text, language), lead=_translate(block.lead, language))
        case Nearest():
            return replace(block, lead=_translate(block.lead, language))
        case Bullets():
            return Bullets([_translate(item, language) for item in block.items])
    return block


def in_english(markdown: str) -> str:
    """Return a report with its translated headings, leads and outcome in English again, line for line."""
    return _FIXED_LINE.sub(lambda line: line[1] + _english(line[2]) + line[3], markdown)


def _english(text: str) -> str:
    for english, versions in _catalogue().items():
        for version in versions.values():
            found = _pattern(version).fullmatch(text) if text[:1] == version[:1] else None
            if found:
                return english.format(*found.groups())
    return text

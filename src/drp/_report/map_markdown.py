"""What only a map's Markdown has: its diagram, and links to its reports."""

import re
from pathlib import PurePath

from drp._records import Inquiry, Terrain
from drp._report.links import escaped
from drp._text.words import flat

_STYLES = {"known": "stroke:#2e8b57", "contested": "stroke:#d08a00", "open": "stroke:#c0392b,stroke-dasharray:4"}


def diagram(terrain: Terrain) -> str:
    if not (terrain.concepts or terrain.neighbours):
        return ""
    nodes = {concept.name: f"c{number}" for number, concept in enumerate(terrain.concepts, 1)}
    lines = [f'topic(["{_label(terrain.topic)}"])']
    for concept in terrain.concepts:
        node = nodes[concept.name]
        lines.append(f'topic --- {node}["{_label(concept.name)} ({concept.standing})"]:::{concept.standing}')
        lines += [f"{nodes[basis]} --> {node}" for basis in concept.builds_on]
    lines += [f'n{number}("{_label(each.name)}") -.- topic' for number, each in enumerate(terrain.neighbours, 1)]
    lines += [f"classDef {standing} {style},stroke-width:2px" for standing, style in _STYLES.items()]
    key = "An arrow leads from a concept to one whose account uses it. A dotted line leads to a neighbouring field."
    return "## Diagram\n\n```mermaid\nflowchart LR\n" + "".join(f"    {line}\n" for line in lines) + f"```\n\n{key}"


def reports(terrain: Terrain) -> str:
    return "## Reports\n\n" + ("\n".join(map(_line, terrain.inquiries)) or "None.")


def _label(text: str) -> str:
    return flat(re.sub(r"[^\w\s,.'’+/-]", " ", text))


def _line(inquiry: Inquiry) -> str:
    where = f"[[{PurePath(inquiry.path).stem}]]" if inquiry.path else f"`drp show {inquiry.run_id}`"
    return f"- Loop {inquiry.loop}: {escaped(inquiry.question)} {'' if inquiry.answered else 'Still open: '}{where}"

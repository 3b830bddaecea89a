import json
import random

import limits
import pytest
from fuzz_targets import sound

from drp._documents import read_document
from drp._documents.passages import passages_of
from drp._errors import UnreadableError


def node(name, y, size=10, **fields):
    return {"id": name, "type": "text", "x": 0, "y": y, "width": size, "height": size, **fields}


def read(nodes, edges=()):
    return read_document(json.dumps({"nodes": nodes, "edges": list(edges)}).encode(), ".canvas")


@pytest.mark.parametrize("seed", range(5))
def test_words_come_out_from_top_to_bottom(seed):
    chance = random.Random(seed)
    cards = [[f"w{chance.randrange(10**6)}" for _ in range(chance.randint(1, 9))] for _ in range(20)]
    forms = ["{}", "**{}**", "- {}", "> {}", "```\n{}"]
    nodes = [node(str(n), 20 * n, text=chance.choice(forms).format(" ".join(card))) for n, card in enumerate(cards)]
    chance.shuffle(nodes)
    document = read(nodes)
    sound(document)
    assert [sentence.text.split() for sentence in document.sentences] == cards
    assert all(each.text in document.text[each.start : each.end] for each in document.sentences)


def test_groups_are_headings_and_a_cards_heading_ends_with_it():
    nodes = [
        node("outer", 0, 100, type="group", label="Deck"),
        node("inner", 50, 40, type="group", label="Rails"),
        node("a", 0, text="# Wood\nLarch lasts."),
        node("b", 20, text="Order screws."),
        node("c", 60, text="Use steel."),
        node("d", 200, text="Call Ana."),
    ]
    assert [(passage.headings, passage.text) for passage in passages_of(read(nodes))] == [
        ((), "Call Ana."),
        (("Deck", "Wood"), "Larch lasts."),
        (("Deck",), "Order screws."),
        (("Deck", "Rails"), "Use steel."),
    ]


def test_a_labelled_connection_names_both_ends():
    nodes = [node("a", 0, text="Frost"), node("b", 20, type="file", file="garden/Cracks.md")]
    document = read(nodes, [{"fromNode": "a", "toNode": "b", "label": "causes"}, {"fromNode": "b", "toNode": "a"}])
    assert [sentence.text for sentence in document.sentences] == ["Frost", "Cracks", "Frost — causes → Cracks"]
    assert any(block.links for block in document.blocks)


@pytest.mark.parametrize("content", [b"", b"{}"])
def test_a_new_canvas_is_empty(content):
    assert read_document(content, ".canvas").sentences == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [('{"nodes": [', "not a sound canvas"), ('{"nodes": [{"x": "a"}]}', "nodes.0.x"), (limits.canvas(10_001), "cards")],
    ids=["cut off", "wrong type", "too large"],
)
def test_a_canvas_that_cannot_be_read_says_why(text, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_document(text.encode(), ".canvas")

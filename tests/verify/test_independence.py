import pytest

from drp._records import Source
from drp._verify.independence import SourceClusters, shingles

ONE = "Bees swarm in May when the hive is crowded and the old queen leaves with half of the workers."
OTHER = "A colony divides in late spring, and scouts then look for a dry cavity to settle in."


def clusters(a, b, texts=(ONE, OTHER), own_notes_are_one=False):
    base = {"source_class": "VAULT", "location": "", "title": "", "digest": ""}
    sources = [Source(id=name, **base | fields) for name, fields in (("a", a), ("b", b))]
    return SourceClusters(zip(sources, map(shingles, texts), strict=True), own_notes_are_one).count("ab")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ({}, {}, 2),
        ({"author": "K. Frisch"}, {"author": "k. frisch"}, 1),
        ({"url": "https://www.bees.example/1"}, {"url": "https://bees.example/2"}, 1),
        ({"url": "https://arxiv.org/abs/1"}, {"url": "https://arxiv.org/abs/2"}, 2),
        ({"citekey": "frisch1927"}, {"citekey": "frisch1927"}, 1),
    ],
)
def test_independence_goes_by_work_and_author(a, b, expected):
    assert clusters(a, b) == expected


def test_near_copies_are_one_source():
    assert clusters({}, {}, (ONE, f"Reposted today. {ONE} Share it!")) == 1


def test_own_notes_are_one_voice_only_beside_outside_sources():
    assert clusters({"own": True}, {"own": True}) == 2
    assert clusters({"own": True}, {"own": True}, own_notes_are_one=True) == 1
    assert clusters({"own": True}, {"citekey": "frisch1927"}, own_notes_are_one=True) == 2

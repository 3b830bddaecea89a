"""The names of a paper's authors, from its metadata and from the lines under its title."""

import re

from drp._documents.pdf.lines import PdfLine, rows_of

_MARKS = re.compile(r"[\^_]\([^)]*\)|[\^_]\w|[⁰¹²³⁴-⁹ⁿⁱ\d*∗⋆†‡§¶‖✉]+|\S+@\S+")
_SEPARATORS = re.compile(r"[,;·•|&]|\band\b|\bAND\b|\bund\b|^[Bb]y\b")
_DEGREES = re.compile(r"(?:Ph\.?D|M\.?D|MSc|MPH|Jr|(?:Senior |Student )?(?:Member|Fellow)|IEEE)\.?")
_PARTICLES = set("al bin da de del della den der di dos du el la le ten ter van von zu".split())
_NO_PERSON = re.compile(
    r"\b(?:univers\w+|institut\w*|departments?|school|college|faculty|laborator\w+|labs?|cent(?:er|re)|hospital|research"
    r"|inc|ltd|gmbh|corporation|group|society|academy|journal|press|article|paper|review|abstract|introduction)\b",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(r"\b(?:user|admin\w*|owner|unknown|anonymous|customer|microsoft|pc)\b|[\d@\\_]", re.IGNORECASE)
_MOST_ROWS = 25  # between the title and the text


def is_account(author: str) -> bool:
    """Return whether a file's stated author is only the login of whoever saved it."""
    is_one_word = author.isascii() and " " not in author
    return is_one_word or author.islower() or bool(_ACCOUNT.search(author))


def names_in(text: str) -> list[str]:
    """Return the people that a text lists; nothing if anything else stands in it."""
    pieces = [piece.strip() for piece in _SEPARATORS.split(_MARKS.sub(",", text))]
    names = [piece for piece in pieces if re.search(r"\w", piece) and not _DEGREES.fullmatch(piece)]
    if not all(map(_is_name, names)):
        return []
    return [name.title() if name.isupper() else name for name in names]


def _is_name(text: str) -> bool:
    proper = [word for word in text.split() if word not in _PARTICLES]
    is_spelt = all(word[0].isupper() and re.fullmatch(r"[\w.'’-]+", word) for word in proper)
    return 2 <= len(proper) <= 4 and is_spelt and not _NO_PERSON.search(text)


def byline(lines: list[PdfLine]) -> list[str]:
    """Return the names in the lines between a paper's title and its text."""
    names: list[str] = []
    first: PdfLine | None = None
    unfinished = ""  # the start of a name that goes on in the next line
    is_adjacent = True
    for number, row in enumerate(rows_of(lines)[:_MOST_ROWS]):
        main = max(row, key=lambda line: line.size)
        if first is None and number > 2:
            break
        text = f"{unfinished} {', '.join(line.text for line in row)}".strip()
        found, unfinished = names_in(text), ""
        if not found:
            head, _, unfinished = _MARKS.sub(",", text).replace(" and ", ",").rpartition(",")
            found = names_in(head)
        if first and (main.size, main.is_bold) != (first.size, first.is_bold):
            found = []
        if not found:
            unfinished, is_adjacent = "", first is None
        elif is_adjacent or _is_marked_like(text, first):
            names += found
            first = first or main
        if first and len(main.text.split()) > 10 and not found:
            break
    return names


def _is_marked_like(text: str, first: PdfLine | None) -> bool:
    """Return whether a later row holds authors too. A town or a firm can look like a name, but is set otherwise."""
    return first is not None and (first.is_bold or bool(_MARKS.search(text) and _MARKS.search(first.text)))

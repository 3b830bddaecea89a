"""Source text made inert for Markdown, and links that open at a passage."""

import re
from pathlib import Path
from urllib.parse import quote as percent_encoded

from drp._records import Quote, Source
from drp._text.words import flat, shortened

BETWEEN_ADDRESSES = re.compile(r"(https?://[^\s<>\\]*[^\s<>\\.,;])")  # splitting by it keeps them, as every other part
_ACTIVE = re.compile(
    r"[\\`*\[\]<$|~^]|(?<!\w)_|_(?!\w)|(?<!\S)#(?=\S)|=(?==)|%(?=%)|(?<=%)%|&(?=#?\w+;)|(?<=\w):(?=//)"
    r"|(?<=[wW]{3})\.|(?<=:):"
)
_BLOCK_START = re.compile(r"^(\d+)([.)] )|^([-+>#])")
_EXTENTS = {
    "abstract": "abstract only",
    "snippet": "search snippet only",
    "record": "worded from a database record",
    "excerpt": "as an MCP server gave it",
}
_NOT_IN_WIKILINKS = re.compile(r"[\[\]|#^\\<>`$*]")
# Obsidian finds a heading by its text as written, with a space for each mark of punctuation. So these may go.
_NOT_IN_ANCHORS = re.compile(r"[\[\]|#^\\<>`$*:%~=&]")


def escaped(text: str) -> str:
    """Text that stays text: it can open no link, tag, formula, comment or HTML."""
    inert = _ACTIVE.sub(lambda match: "&lt;" if match[0] == "<" else "\\" + match[0], flat(text))
    inert = re.sub(r"(?<=\w)@(?=[\w-]+\.\w)", "\u2060@", inert)  # GitHub links an e-mail address even when escaped
    return _BLOCK_START.sub(lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[3]}", inert)


def link(source: Source, quote: Quote | None = None) -> str:
    """To the source; with a quote, to its heading, page or words."""
    label = label_of(source, quote)
    if source.source_class != "VAULT":
        return f"[{escaped(label)}](<{_address(source.location)}{_fragment(quote) * _shows_quote(source)}>)"
    anchor = _anchor(source, quote) if quote else ""
    if source.is_attachment or _NOT_IN_WIKILINKS.search(source.location) or not source.location.isprintable():
        address = Path(source.location).as_uri() if source.is_attachment else percent_encoded(source.location)
        fragment = f"#{percent_encoded(anchor, '=')}" if anchor else ""
        return f"[{escaped(label)}]({address}{fragment})"
    target = source.location.removesuffix(".md") + (f"#{anchor}" if anchor else "")
    alias = flat(_NOT_IN_WIKILINKS.sub(" ", label).replace("%%", "%"))
    return f"[[{target}]]" if alias in (target, "") else f"[[{target}|{alias}]]"


def open_address(vault: Path, source: Source, quote: Quote | None = None) -> str:
    """Return an address that opens a note in Obsidian, or as a file where its folder is no Obsidian vault."""
    path, anchor = vault / source.location, _anchor(source, quote) if quote else ""
    if any((folder / ".obsidian").is_dir() for folder in path.parents):
        return "obsidian://open?path=" + percent_encoded(f"{path}#{anchor}" if anchor else str(path), "")
    return path.as_uri() + (f"#{anchor}" if quote and quote.page and anchor else "")


def _anchor(source: Source, quote: Quote) -> str:
    if quote.page:
        return "" if _is_slides(source) else f"page={quote.page}"
    if source.location.lower().endswith(".md") and _heading(source, quote):
        return flat(_NOT_IN_ANCHORS.sub(" ", quote.anchor or quote.heading))
    return ""


def _is_slides(source: Source) -> bool:
    return source.location.lower().endswith(".pptx")


def label_of(source: Source, quote: Quote | None = None) -> str:
    unit = "slide" if _is_slides(source) else "p."
    place = f"{unit} {quote.page}" if quote and quote.page else shortened(_heading(source, quote), 60)
    return " › ".join(filter(None, [shortened(source.title, 100), place]))


def _heading(source: Source, quote: Quote | None) -> str:
    return quote.heading if quote and not quote.page and quote.heading != source.title else ""


def web_address(source: Source, quote: Quote | None = None) -> str:
    """For a browser; with a quote, to its page or words. Empty where the source has none."""
    url = source.url if source.source_class == "VAULT" else source.location
    is_web = url.lower().startswith(("http://", "https://"))  # a note's frontmatter can give any scheme
    return _address(url) + _fragment(quote) * _shows_quote(source) if is_web else ""


def _shows_quote(source: Source) -> bool:
    return source.source_class == "WEB" and source.extent != "record" and not source.location.startswith("drp:")


def remark(source: Source) -> str:
    """How the source was read, where that is not whole and live."""
    archived = ["archived copy"] if source.source_class == "WEB" and source.url else []
    return ", ".join(filter(None, [_EXTENTS.get(source.extent), *archived]))


def original(source: Source) -> str:
    """Where a clipping or paper came from, if the vault's copy says."""
    parts = ([f"<{_address(source.url)}>"] if source.url else []) + (
        [f"@{escaped(source.citekey)}"] if source.citekey else []
    )
    return ", ".join(parts) if source.source_class == "VAULT" else ""


def _address(url: str) -> str:
    return re.sub(r"[<>\s\\]", lambda match: percent_encoded(match[0]), url)


def _fragment(quote: Quote | None) -> str:
    if not (quote and quote.text):
        return ""
    if quote.page:
        return f"#page={quote.page}"
    lines, words = quote.quote.strip().splitlines(), quote.text.split()
    if len(lines) == 1 and len(words) <= 8 and lines[0].split() == words:
        ends = [" ".join(words)]
    else:
        # A browser matches each end within one block or cell. The clean text spells rows out, which shows their cells.
        starts = (" ".join(lines[0].split()[:size]) for size in range(4, 0, -1))
        stops = (" ".join(lines[-1].split()[-size:]) for size in range(4, 0, -1))
        ends = [next((end for end in each if end in quote.text), "") for each in (starts, stops)]
        ends = list(dict.fromkeys(filter(None, [ends[0] or " ".join(words[:4]), ends[1]])))
    return "#:~:text=" + ",".join(percent_encoded(end, "").replace("-", "%2D") for end in ends)

"""Source text made inert for Markdown, and links that open at a passage."""

import re
from pathlib import Path
from urllib.parse import quote as percent_encoded

from drp._records import Quote, Source
from drp._text.words import flat, shortened

BETWEEN_ADDRESSES = re.compile(r"(https?://[^\s<>\\]*[^\s<>\\.,;])")  # splitting by it keeps them, as every other part
# What Markdown, Obsidian or GitHub would read as markup or as a link.
_ACTIVE = re.compile(
    r"[\\`*\[\]<$|~^]|(?<!\w)_|_(?!\w)|(?<!\S)#(?=\S)|=(?==)|%(?=%)|(?<=%)%|&(?=#?\w+;)|(?<=\w):(?=//)"
    r"|(?<=[wW]{3})\.|(?<=:):"
)
_BLOCK_START = re.compile(r"^(\d+)([.)] )|^([-+>#])")
_END_WORDS = 4  # at each end of a quote, by which a browser finds it on its page
_EXTENTS = {
    "abstract": "abstract only",
    "snippet": "search snippet only",
    "record": "worded from a database record",
    "excerpt": "as an MCP server gave it",
}
_NOT_IN_WIKILINKS = re.compile(r"[\[\]|#^\\<>`$*]")
# Obsidian finds a heading by its text as written, with a space for each mark of punctuation. So these may go.
_NOT_IN_ANCHORS = re.compile(r"[\[\]|#^\\<>`$*:%~=&]")


def escape_markdown(text: str) -> str:
    """Return the text so that it stays text in Markdown: it can open no link, tag, formula, comment or HTML."""
    inert = _ACTIVE.sub(lambda match: "&lt;" if match[0] == "<" else "\\" + match[0], flat(text))
    inert = re.sub(r"(?<=\w)@(?=[\w-]+\.\w)", "\u2060@", inert)  # GitHub links an e-mail address even when escaped
    return _BLOCK_START.sub(lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[3]}", inert)


def link(source: Source, quote: Quote | None = None) -> str:
    """Return a Markdown link or wikilink to the source; with a quote, to its heading, page or words."""
    label = label_of(source, quote)
    if source.source_class != "VAULT":
        return f"[{escape_markdown(label)}](<{_address(source.location)}{_fragment(source, quote)}>)"
    anchor = _anchor(source, quote) if quote else ""
    if source.is_attachment or _NOT_IN_WIKILINKS.search(source.location) or not source.location.isprintable():
        address = Path(source.location).as_uri() if source.is_attachment else percent_encoded(source.location)
        fragment = f"#{percent_encoded(anchor, '=')}" if anchor else ""
        return f"[{escape_markdown(label)}]({address}{fragment})"
    target = source.location.removesuffix(".md") + (f"#{anchor}" if anchor else "")
    alias = flat(_NOT_IN_WIKILINKS.sub(" ", label).replace("%%", "%"))
    return f"[[{target}]]" if alias in (target, "") else f"[[{target}|{alias}]]"


def open_address(vault: Path, source: Source, quote: Quote | None = None) -> str:
    """Return an address that opens a note in Obsidian, or as a file where its folder is no Obsidian vault."""
    path = vault / source.location
    anchor = _anchor(source, quote) if quote else ""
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
    """Return the source's title, with the quote's heading or page: "Title › Heading"."""
    unit = "slide" if _is_slides(source) else "p."
    place = f"{unit} {quote.page}" if quote and quote.page else shortened(_heading(source, quote), 60)
    return " › ".join(filter(None, [shortened(source.title, 100), place]))


def _heading(source: Source, quote: Quote | None) -> str:
    return quote.heading if quote and not quote.page and quote.heading != source.title else ""


def web_address(source: Source, quote: Quote | None = None) -> str:
    """Return the source's address for a browser, or "" if it has none; with a quote, to its page or words."""
    url = source.url if source.source_class == "VAULT" else source.location
    is_web = url.lower().startswith(("http://", "https://"))  # a note's frontmatter can give any scheme
    return _address(url) + _fragment(source, quote) if is_web else ""


def remark(source: Source) -> str:
    """Return how the source was read, if that was not whole and live."""
    archived = ["archived copy"] if source.source_class == "WEB" and source.url else []
    return ", ".join(filter(None, [_EXTENTS.get(source.extent), *archived]))


def original(source: Source) -> str:
    """Return, in Markdown, where a clipping or paper came from, if the vault's copy says."""
    if source.source_class != "VAULT":
        return ""
    url = f"<{_address(source.url)}>" if source.url else ""
    citekey = f"@{escape_markdown(source.citekey)}" if source.citekey else ""
    return ", ".join(filter(None, [url, citekey]))


def _address(url: str) -> str:
    return re.sub(r"[<>\s\\]", lambda match: percent_encoded(match[0]), url)


def _fragment(source: Source, quote: Quote | None) -> str:
    """Return the URL fragment that takes a browser to the quote, if the source's page shows it."""
    shows_quote = source.source_class == "WEB" and source.extent != "record" and not source.location.startswith("drp:")
    if not (shows_quote and quote and quote.text):
        return ""
    if quote.page:
        return f"#page={quote.page}"
    return "#:~:text=" + ",".join(percent_encoded(end, "").replace("-", "%2D") for end in _ends(quote))


def _ends(quote: Quote) -> list[str]:
    """Return the first and the last words of a quote, or all of a short one."""
    lines, words = quote.quote.strip().splitlines(), quote.text.split()
    if len(lines) == 1 and len(words) <= 2 * _END_WORDS and lines[0].split() == words:
        return [" ".join(words)]
    # A browser matches each end within one block or cell. The clean text spells rows out, which shows their cells.
    sizes = range(_END_WORDS, 0, -1)
    starts = [" ".join(lines[0].split()[:size]) for size in sizes]
    stops = [" ".join(lines[-1].split()[-size:]) for size in sizes]
    start = next((text for text in starts if text in quote.text), "") or " ".join(words[:_END_WORDS])
    stop = next((text for text in stops if text in quote.text), "")
    return list(dict.fromkeys(filter(None, [start, stop])))

"""The look of a Word file, all in named styles so that its reader can change it."""

from typing import Any

from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

MONOSPACE = "Consolas"
_ACCENT, _MUTED = "1F3F66", "5F5F5F"
_RULE = 'w:val="single" w:sz="4" w:color="BEBEBE"'
_DISPUTED = '<w:pBdr><w:left w:val="single" w:sz="18" w:space="8" w:color="C77700"/></w:pBdr>'
_DISPUTED += '<w:shd w:val="clear" w:fill="FDF5E6"/><w:ind w:left="200"/>'
_BARRED = '<w:pBdr><w:left w:val="single" w:sz="12" w:space="8" w:color="BEBEBE"/></w:pBdr>'
# The attribute in which Word expects a language, where that is not `val`.
_LANGUAGE_SLOTS = dict.fromkeys(["zh", "ja", "ko"], "eastAsia") | dict.fromkeys(["ar", "he", "th", "hi"], "bidi")

# Size, colour, and the space above and below, in points.
_PARAGRAPHS = {
    "Normal": (11, "", 0, 8),
    "Title": (20, _ACCENT, 0, 4),
    "Subtitle": (9.5, _MUTED, 0, 10),
    "Heading 1": (14, _ACCENT, 18, 6),
    "Heading 2": (11, _ACCENT, 10, 4),
    "Source": (11, "", 10, 3),
    "Excerpt": (11, "", 0, 4),
    "Inner Quotation": (11, "", 0, 4),
    "Code": (9, "", 0, 4),
    "Formula": (11, "", 0, 4),
    "Small Heading": (8.5, _ACCENT, 6, 2),
    "Small Print": (8.5, _MUTED, 0, 3),
    "Conflict": (11, "", 0, 6),
    "Bibliography": (10, "", 0, 5),
    "Table Text": (9.5, "", 3, 3),
    "footnote text": (8.5, "", 0, 3),
    "Footer": (8.5, _MUTED, 0, 0),
}
_FRAMES = {
    "Source": "<w:keepNext/>",
    "Small Heading": "<w:keepNext/>",
    "Inner Quotation": _BARRED,
    "Code": '<w:shd w:val="clear" w:fill="F4F4F4"/>',
    "Formula": '<w:jc w:val="center"/>',
    "Conflict": _DISPUTED,
    "Bibliography": '<w:ind w:left="400" w:hanging="400"/>',
}


def element(xml: str) -> Any:
    """Return the element for XML that lacks its namespaces. Its first tag needs attributes or children."""
    cut = min(xml.index(">"), f"{xml} ".index(" "))
    return parse_xml(f"{xml[:cut]} {nsdecls('w', 'r')}{xml[cut:]}")


def apply_styles(document: Any, language: str) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(26)
    for name, measures in _PARAGRAPHS.items():
        _paragraph_style(document.styles, name, *measures)
    document.styles["Normal"].paragraph_format.line_spacing = 1.1
    _character_styles(document.styles)
    document.styles.element.append(_table_style())
    for default in document.styles.element.xpath("w:docDefaults//w:lang"):
        default.getparent().replace(default, language_element(language))


def language_element(language: str) -> Any:
    tags = {"val": "en", _LANGUAGE_SLOTS.get(language, "val"): language}
    return element("<w:lang " + " ".join(f'w:{name}="{tag}"' for name, tag in tags.items()) + "/>")


def _paragraph_style(styles: Any, name: str, size: float, colour: str, above: int, below: int) -> None:
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:numPr | w:pPr/w:contextualSpacing"):
        inherited.getparent().remove(inherited)
    if name in _FRAMES:
        style.element.append(element(f"<w:pPr>{_FRAMES[name]}</w:pPr>"))
    style.base_style = None if name == "Normal" else styles["Normal"]
    style.font.name, style.font.size = "Cambria", Pt(size)
    style.element.rPr.append(element(f'<w:szCs w:val="{int(size * 2)}"/>'))
    style.font.color.rgb = RGBColor.from_string(colour) if colour else None
    style.font.bold = style.font.cs_bold = True if colour == _ACCENT else None
    style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(above), Pt(below)


def _character_styles(styles: Any) -> None:
    mark, link, label = (
        styles.add_style(name, WD_STYLE_TYPE.CHARACTER).font for name in ("footnote reference", "Hyperlink", "Label")
    )
    mark.superscript = link.underline = True
    link.color.rgb, label.color.rgb = RGBColor.from_string(_ACCENT), RGBColor.from_string(_MUTED)
    label.size = Pt(8)


def _table_style() -> Any:
    margins = '<w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>'
    return element(
        '<w:style w:type="table" w:customStyle="1" w:styleId="Report"><w:name w:val="Report"/><w:tblPr>'
        f"<w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/><w:insideH {_RULE}/></w:tblBorders>{margins}</w:tblPr>"
        '<w:tblStylePr w:type="firstRow"><w:tcPr><w:shd w:val="clear" w:fill="EEF2F7"/></w:tcPr></w:tblStylePr>'
        "</w:style>"
    )

// Sets the data that pdf.py passes. Every text arrives as a string, so none of it is markup.
#let report = json(bytes(sys.inputs.report))
#let (accent, muted, rule) = (rgb("1f3f66"), luma(95), 0.5pt + luma(190))

// Han characters are drawn differently in each language. Typst falls back on any other font of the machine.
#let han = (
  ja: ("Noto Serif CJK JP", "Hiragino Mincho ProN", "Yu Mincho"),
  ko: ("Noto Serif CJK KR", "AppleMyungjo", "Batang"),
  zh: ("Noto Serif CJK SC", "Songti SC", "SimSun"),
)
#let fonts(language) = (
  "Libertinus Serif", ..han.at(language, default: ()), "Noto Naskh Arabic", "Noto Serif", ..han.zh,
)
#let direction(part) = if part.is_rtl { rtl } else { ltr }

#set document(title: report.title)
#set text(font: fonts(report.language), size: 11pt, lang: report.language, dir: ltr, hyphenate: false)
#set par(leading: 0.68em, spacing: 1.05em)
#set page(paper: "a4", margin: (x: 27mm, y: 26mm), footer: context {
  set text(size: 8.5pt, fill: muted)
  grid(columns: (1fr, auto), column-gutter: 2em, report.footer, counter(page).display("1 / 1", both: true))
})
#set footnote.entry(separator: line(length: 25%, stroke: rule), indent: 0pt, gap: 0.65em)
#show footnote.entry: set text(size: 8.8pt)
#show title: set text(size: 20pt, fill: accent)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.7em, below: 0.85em)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11pt)

#let words(piece) = {
  let body = text(dir: direction(piece), lang: piece.language, font: fonts(piece.language), piece.text)
  if piece.is_code { body = raw(piece.text) }
  if piece.url != "" { body = link(piece.url, text(fill: accent, underline(stroke: 0.3pt, offset: 1.8pt, body))) }
  if piece.look == "bold" { strong(body) }
  else if piece.look == "italic" { emph(body) }
  else if piece.look == "label" { text(size: 0.76em, fill: muted, body) }
  else if piece.look == "raised" { super(piece.text) }
  else { body }
}

#let mark(piece) = {
  let body = report.footnotes.at(piece.text)
  let name = label("footnote-" + piece.text)
  if piece.is_repeat { footnote(name) }
  else [#footnote(h(0.3em) + body.map(words).join(if body.any(part => part.is_rtl) { "\u{200e}" }))#name]
}

// A direction mark between pieces keeps two neighbours that run against the line from changing places.
#let pieces(line) = {
  let joint = if line.is_rtl { "\u{200f}" } else if line.pieces.any(piece => piece.is_rtl) { "\u{200e}" }
  line.pieces.map(piece => if piece.footnote > 0 { mark(piece) } else { words(piece) }).join(joint)
}

#let set-line(line) = {
  set text(dir: direction(line))
  let body = pieces(line)
  if line.kind == "title" { title(block(width: 100%, body)) }
  else if line.kind == "byline" { par(text(size: 9.5pt, fill: muted, body)) }
  else if line.kind == "heading" { heading(level: 1, block(width: 100%, body)) }
  else if line.kind == "subheading" { heading(level: 2, body) }
  else if line.kind == "reference" { par(hanging-indent: 1.6em, text(size: 10pt, body)) }
  else if line.kind == "source" { block(width: 100%, sticky: true, above: 1.3em, below: 0.6em, body) }
  else if line.kind == "code" { block(width: 100%, inset: 6pt, fill: luma(244), raw(block: true, line.pieces.first().text)) }
  else if line.kind == "maths" { block(width: 100%, align(center, body)) }
  else { block(width: 100%, par(body)) }
}

#let set-table(rows, has-header) = {
  set text(size: 0.86em)
  let longest(column) = calc.max(..rows.map(row => row.at(column).pieces.map(p => p.text.len()).sum(default: 0)))
  let cell(line) = table.cell(align: if line.is_rtl { right } else { left }, text(dir: direction(line), pieces(line)))
  let widths = range(rows.first().len()).map(column => calc.min(longest(column) + 5, 60))
  table(
    columns: if widths.sum() < 80 { widths.len() } else { widths.map(width => width * 1fr) },
    stroke: (x: none, y: rule),
    inset: 6pt,
    fill: (_, row) => if has-header and row == 0 { rgb("eef2f7") },
    ..if has-header { (table.header(..rows.remove(0).map(cell)),) },
    ..rows.flatten().map(cell),
  )
}

#let set-block(element) = {
  if element.kind == "table" { return set-table(element.rows, element.has_header) }
  if "pieces" in element { return set-line(element) }
  set text(dir: direction(element))
  let body = element.blocks.map(set-block).join()
  let side = if element.is_rtl { "right" } else { "left" }
  if element.kind == "item" {
    block(width: 100%, spacing: 0.7em, list(marker: element.marker, body))
  } else if element.kind == "dispute" {
    block(width: 100%, inset: 10pt, fill: rgb("fdf5e6"), stroke: (left: 2pt + rgb("c77700")), body)
  } else if element.kind == "fold" {
    set text(size: 8.5pt, fill: muted)
    show heading: set text(size: 9pt, fill: muted)
    block(width: 100%, above: 2.5em, inset: (top: 1em), stroke: (top: rule), body)
  } else {
    let bar = 1.5pt + if element.kind == "excerpt" { accent } else { luma(190) }
    block(width: 100%, inset: ((side): 10pt, y: 3pt), stroke: ((side): bar), body)
  }
}

#report.blocks.map(set-block).join()

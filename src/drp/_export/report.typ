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
#set list(spacing: 0.8em)
#set page(paper: "a4", margin: (x: 27mm, y: 26mm), footer: context {
  set text(size: 8.5pt, fill: muted)
  grid(columns: (1fr, auto), column-gutter: 2em, report.title, counter(page).display("1 / 1", both: true))
})
#set footnote.entry(separator: line(length: 25%, stroke: rule), indent: 0pt, gap: 0.65em)
#show footnote.entry: set text(size: 8.8pt)
#show title: set text(size: 23pt, fill: accent)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.7em, below: 0.85em)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11pt)

#let words(piece) = {
  let body = text(dir: direction(piece), lang: piece.language, font: fonts(piece.language), piece.text)
  if piece.url != "" { link(piece.url, text(fill: accent, underline(stroke: 0.3pt, offset: 1.8pt, body))) }
  else if piece.look == "bold" { strong(body) }
  else if piece.look == "italic" { emph(body) }
  else if piece.look == "label" { text(size: 0.76em, fill: muted, body) }
  else if piece.look == "raised" { super(piece.text) }
  else { body }
}

#let mark(piece) = {
  let note = report.notes.at(piece.text)
  let name = label("note-" + piece.text)
  if piece.is_repeat { footnote(name) }
  else [#footnote(h(0.3em) + note.map(words).join(if note.any(each => each.is_rtl) { "\u{200e}" }))#name]
}

// A direction mark between pieces keeps two neighbours that run against the line from changing places.
#let pieces(line) = {
  let joint = if line.is_rtl { "\u{200f}" } else if line.pieces.any(piece => piece.is_rtl) { "\u{200e}" }
  line.pieces.map(piece => if piece.note > 0 { mark(piece) } else { words(piece) }).join(joint)
}

#let set-line(line) = {
  set text(dir: direction(line))
  let body = pieces(line)
  if line.kind == "title" { title(block(width: 100%, body)) }
  else if line.kind == "byline" { par(text(size: 9.5pt, fill: muted, body)) }
  else if line.kind == "question" {
    block(width: 100%, inset: (y: 0.9em), stroke: (y: rule), text(size: 12pt, emph(body)))
  }
  else if line.kind == "heading" { heading(level: 1, block(width: 100%, body)) }
  else if line.kind == "subheading" { heading(level: 2, body) }
  else if line.kind == "reference" { par(hanging-indent: 1.6em, text(size: 10pt, body)) }
  else if line.kind in ("bullet", "side") { block(width: 100%, spacing: 0.8em, list(body)) }
  else { block(width: 100%, par(body)) }
}

#let set-table(rows) = {
  set text(size: 9.5pt)
  let longest(column) = calc.max(..rows.map(row => row.at(column).pieces.map(p => p.text.len()).sum(default: 0)))
  let cell(line) = table.cell(align: if line.is_rtl { right } else { left }, text(dir: direction(line), pieces(line)))
  table(
    columns: range(rows.first().len()).map(column => if longest(column) > 32 { 1fr } else { auto }),
    stroke: (x: none, y: rule),
    inset: 6pt,
    fill: (_, row) => if row == 0 { rgb("eef2f7") },
    table.header(..rows.first().map(cell)),
    ..rows.slice(1).flatten().map(cell),
  )
}

#for group in report.groups {
  let body = group.blocks.map(each => if each.kind == "table" { set-table(each.rows) } else { set-line(each) }).join()
  if group.kind == "dispute" {
    block(width: 100%, inset: 10pt, fill: rgb("fdf5e6"), stroke: (left: 2pt + rgb("c77700")), body)
  } else { body }
}

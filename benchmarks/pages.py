"""Main-text F1 on saved pages, by shared runs of four words, and how many of them are taken for walls.

python benchmarks/pages.py FOLDER      (holds the pages, and main-text.jsonl with {file, text})
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from corpus import rows

from drp._decoding import decode
from drp._documents import read_document
from drp._sources.pages.walls import PageError, refuse_walls


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)))


if __name__ == "__main__":
    folder, precisions, recalls, seconds = Path(sys.argv[1]), [], [], []
    for row in rows(folder / "main-text.jsonl"):
        content, began = (folder / row["file"]).read_bytes(), time.monotonic()
        document = read_document(content, ".html")
        seconds.append(time.monotonic() - began)
        found, wanted = shingles(document.text), shingles(row["text"])
        precisions.append((found & wanted).total() / found.total())
        recalls.append((found & wanted).total() / wanted.total())
        if min(precisions[-1], recalls[-1]) < 0.85:
            print(f"{row['file']}: precision {precisions[-1]:.2f}, recall {recalls[-1]:.2f}")
        try:
            refuse_walls(document, decode(content))
        except PageError as error:
            print(f"{row['file']}: refused, since {error}")
    precision, recall = fmean(precisions), fmean(recalls)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}; {1000 * fmean(seconds[1:]):.0f} ms a page")

"""Text that is written into a generated note comes out with the same words, in the same order."""

import random
import re

import pytest

from drp._documents import read_document

# In a form, each {} takes words that the reader sees, and each GONE is what they do not.
INLINE_HTML = ["{}", "<b>{}</b> {}", '{} <a href="https://x.example">{}</a> {}', "{} <del>GONE</del> {}", "{}<br>{}"]
INLINE = {
    ".txt": ["{}", "{}. {}", "{}, {}"],
    ".html": [*INLINE_HTML, '{} <span style="display:none">GONE</span> {}', "{}.<!-- GONE --> {}"],
    ".md": [*INLINE_HTML, "**{}** {}", "=={}==", "[[GONE|{}]]", "{} ~~GONE~~ {}", "{} %%GONE%% {}", "`{}`", "{} #{}"],
}
BLOCKS = {
    ".txt": ["{}", "{}\n{}", "- {}\n- {}", "1. {}\n   {}", "size: {}\nkind: {}", "[ ] {}"],
    ".html": [
        *["<p>{}</p>", "<div>{}</div><div>{}</div>", "<div>{}<div>{}</div>{}</div>", "<blockquote>{}</blockquote>"],
        *["<ul><li>{}<ol><li>{}</li></ol>{}</li></ul>", "<table><tr><td>{}</td><td>{}</td></tr></table>"],
    ],
    ".md": [
        *["{}", "{}\n{}", "- {}\n\t- {}", "1. {}\n2. {}", "> {}\n> {}", "> [!note] {}\n> {}", "- [ ] {}"],
        *["- TODO {}\n  collapsed:: GONE\n  size:: {}", "```ad-note\n{}\n```", "<aside>\n{}\n\n</aside>"],
        *["!!! note\n    {}", "<div>{}</div>\n<div>{}</div>", "<table>\n<tr><td>{}</td><td>{}</td></tr>\n</table>"],
    ],
}


@pytest.mark.parametrize("suffix", BLOCKS)
@pytest.mark.parametrize("seed", range(20))
def test_the_same_words_in_the_same_order(suffix, seed):
    chance, written = random.Random(seed), []

    def words(_):
        new = [f"{chance.choice('wW')}ord{len(written) + n}" for n in range(chance.randint(1, 9))]
        written.extend(new)
        return " ".join(new)

    def inline(_):
        return re.sub("{}", words, chance.choice(INLINE[suffix]))

    text = "\n\n".join(re.sub("{}", inline, chance.choice(BLOCKS[suffix])) for _ in range(15))
    document = read_document(text.encode(), suffix)
    read = [re.findall(r"\w*ord\w*|GONE", sentence.text) for sentence in document.sentences]
    assert [word for own in read for word in own] == written
    for sentence, own in zip(document.sentences, read, strict=True):
        assert all(word in document.text[sentence.start : sentence.end] for word in own)

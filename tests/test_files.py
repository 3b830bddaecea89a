"""Reading the files that a person names, and naming the files that drp writes."""

import os
import random
import re
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from drp._api.request import make_request
from drp._cli.dialogue import read_plan
from drp._decoding import decode, read_file
from drp._errors import UnreadableError, UsageError
from drp._features.audit import SourceResolver
from drp._features.audit.auditing import read_report
from drp._features.eval.golden import GoldenSet
from drp._files import create_numbered, safe_stem
from drp._jobs.batch_lines import read_questions
from drp._pipeline.saving import report_topic
from drp._reasoners.llm.instructions import load_instructions
from drp._settings import load_settings, save_settings

SAVED = {
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "coloured": lambda text: f"\x1b[32m{text}\x1b[0m\0".encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
ASKED = "Why do cafés close?"


@pytest.fixture(params=SAVED)
def save(request):
    def write(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(SAVED[request.param](f"\n{text}\n"))
        return path

    return write


def test_settings_are_read_and_changed_however_they_were_saved(save, home):
    path = save(home / "settings.toml", '# Zoë’s\nreport_folder = "Études"')
    folder = load_settings().report_folder
    assert unicodedata.normalize("NFC", str(folder)) == "Études"
    save_settings({"depth_cap": 2})
    assert (load_settings().report_folder, load_settings().depth_cap) == (folder, 2)
    assert "’s" in path.read_text(encoding="utf-8")


def test_plans_prompts_golden_sets_and_reports_are_too(save, tmp_path, home):
    assert list(filter(None, read_plan(save(tmp_path / "plan.TXT", f"- {ASKED}")))) == [ASKED]
    save(home / "prompts" / "plan.MD", ASKED)
    assert load_instructions()["plan"] == ASKED
    golden = GoldenSet.load(save(tmp_path / "q.jsonl", f'{{"id": 1, "question": "{ASKED}", "evidence": []}}'))
    assert golden.questions[0].question == ASKED
    (found,) = read_report(
        read_file(save(tmp_path / "🐝 a.MD", "Cafés close at six. [[Cafés]]"), "The report")
    ).statements
    assert (found.text, found.citations[0].target) == ("Cafés close at six.", "Cafés")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Café", "cp1252"),
        ("Don’t forget: it costs £5 – or 6 €.", "cp1252"),
        ("Pszczoły zbierają nektar z kwiatów i zanoszą go do ula, gdzie powstaje miód.", "cp1250"),
        ("Пчёлы собирают нектар с цветов и несут его в улей.", "cp1251"),
        ("Пчёлы собирают нектар с цветов и несут его в улей.", "koi8-r"),
        ("蜜蜂从花中采集花蜜，然后带回蜂巢。", "gbk"),
        ("蜜蜂從花中採集花蜜，然後帶回蜂巢。", "big5"),
        ("ミツバチは花の蜜を集めて巣に運びます。", "shift_jis"),
        ("꿀벌은 꽃에서 꿀을 모아 벌집으로 가져갑니다.", "euc-kr"),
        ("%PDF-1.4 is how such a file starts.", "utf-8"),
        pytest.param("Bees swarm. " * 30_000 + "Café", "utf-8", id="an accent far from the start"),
    ],
)
def test_a_short_note_is_read_in_its_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_an_encrypted_note_is_not_read_as_text():
    with pytest.raises(UnreadableError, match="binary"):
        decode(random.Random(0).randbytes(5000))


def test_remarks_around_a_list_are_no_entries(tmp_path, vault):
    text = f"# Mine\n// exported today\n```text\n{ASKED}\n```\n"
    (path := tmp_path / "plan.txt").write_text(text, encoding="utf-8")
    assert list(filter(None, read_plan(path))) == [ASKED]
    assert [(line.number, line.question) for line in read_questions("list", text, {"vault": vault})] == [(4, ASKED)]


def test_a_no_break_space_before_a_citation_goes_with_it():
    assert read_report("Bees swarm in May\xa0[1].").statements[0].text == "Bees swarm in May."


def test_an_empty_prompt_is_refused(home):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts" / "plan.md").touch()
    with pytest.raises(UsageError, match="is empty"):
        load_instructions()


def test_a_question_and_a_wikilink_find_accents_saved_the_other_way(make_vault):
    name = unicodedata.normalize("NFD", "Cafés 🐝.MD")
    folder = make_vault({name: "They close at six."})
    assert make_request(unicodedata.normalize("NFD", ASKED), {"vault": folder}).question == ASKED
    location, _, known_as = SourceResolver([folder], lambda _: None, None, []).read("cafés 🐝")
    assert location == name and "Cafés" in known_as


@pytest.mark.parametrize(
    ("name", "reason"), [("missing", "no such file"), (".", "directory"), ("binary", "binary"), ("huge", "200 MB")]
)
def test_a_file_that_cannot_be_read_gets_one_form_of_message(tmp_path, name, reason):
    (tmp_path / "binary").write_bytes(bytes(range(9)) * 99)
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", 200_000_001)
    with pytest.raises(UsageError, match=rf"The plan .* cannot be read: .*{reason}.*\. Check the file"):
        read_plan(tmp_path / name)


def test_settings_nested_without_end_are_refused(home):
    home.mkdir()
    (home / "settings.toml").write_text("ignore = " + "[" * 5000)
    with pytest.raises(UsageError, match="nested too deeply"):
        load_settings()


@given(st.text(st.sampled_from('ab /\\:*?"<>|#^[].-\0\né𠀀한😀'), max_size=300))
@example("con")
@example("NUL .txt and more")
@example("Com¹.")
@example("冰" * 300)
@example("a" * 219 + ". b")
def test_any_topic_gives_a_name_that_every_system_takes(topic):
    for name in (topic, report_topic(topic), f"Terrain Map — {report_topic(topic)}"):
        stem = safe_stem(name)
        assert len(f"{stem} 1000000.csl.json".encode()) <= 255
        assert not re.search(r'[\0-\x1f<>:"/\\|?*#^\[\]]|^[-. ]|[. ]$|^$', stem)
        assert not re.match(r"(?i)(con|nul|com¹) *\.", f"{stem}.md")


def test_a_name_that_differs_only_in_case_or_accents_is_taken(tmp_path):
    (tmp_path / "CAFÉS.md").write_text("mine")
    (tmp_path / unicodedata.normalize("NFD", "Cafés 2.md")).write_text("mine too")
    assert create_numbered(tmp_path / "Cafés.md", b"new").name == "Cafés 3.md"
    assert create_numbered(tmp_path / "Cafés.md", b"new", may_exist=True).name == "Cafés 3.md"
    assert create_numbered(tmp_path / "Cafés.md", b"new").name == "Cafés 4.md"

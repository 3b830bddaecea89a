import pytest
from hypothesis import given
from hypothesis import strategies as st

from drp._pipeline.saving import report_topic
from drp._text.language import LANGUAGE_PROFILES, is_english, language_of
from drp._text.questions import question_parts
from drp._text.sentences import sentence_spans
from drp._text.stems import share_held


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Wann blüht Lavendel?", "de"),
        ("Was kostet Honig?", "de"),
        ("Die Fähre fährt täglich.", "de"),
        ("¿Florece tarde?", "es"),
        ("Cuánto cuesta el billete", "es"),
        ("Pourquoi le ciel est-il bleu ?", "fr"),
        ("Kubernetes的Pod是什么？", "zh"),
        ("Gitでブランチを消すには？", "ja"),
        ("Почему небо голубое?", "ru"),
        ("하늘은 왜 파란가요?", "other"),
    ],
)
def test_a_language_is_named(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "El Niño effects",
        "Los Angeles water use",
        "MIT licence terms",
        "von Neumann architecture",
        "de facto standards",
        "en passant rule",
        "x y coordinates",
        "em dash",
        "dos attack",
        "Why do cells die?",
        "Was Gödel right?",
        "What is 侘び寂び?",
        "TNF-α signalling",
        "jalapeño recipes",
    ],
)
def test_english_with_a_borrowed_word_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("text", ["Kirjasto ei ole auki", "Precio de entrada", "Signs there read Выход закрыт"])
def test_a_weak_sign_keeps_a_text_from_the_checker_but_costs_no_download(text):
    assert language_of(text) == "en"
    assert not is_english(text)


@pytest.mark.parametrize(
    "text", ["\ufee3\ufeae\ufea3\ufe92\ufe8e \ufe91\ufedc\ufee2", "\ufb2a\ufb4b\ufb31 \ufb3c\ufb35"]
)
def test_arabic_and_hebrew_in_presentation_forms_are_not_english(text):
    assert not is_english(text)


@pytest.mark.parametrize(
    ("language", "asked", "text"),
    [
        ("de", "Welche Häuser?", "Das Dach des Hauses"),
        ("de", "Was kostet das?", "Sie kosten wenig"),
        ("de", "Schlauch", "Der Gartenschlauch"),
        ("de", "Gartenschlauch", "Ein Schlauch im Garten"),
        ("es", "¿Cuándo cantaron las canciones?", "Canta una canción"),
        ("zh", "什么是潮汐？", "月球引起潮汐现象"),
        ("ja", "いつ泳ぎましたか？", "海で泳ぐ"),
    ],
)
def test_a_word_is_found_in_another_form(language, asked, text):
    assert share_held(asked, text, language) > 0.6
    assert share_held(asked, "Zug tren 火车", language) == 0


@pytest.mark.parametrize(
    "sentences",
    [
        ["Am 3. Oktober kamen z. B. Ärzte bzw. Pfleger.", " Im 19. Jahrhundert war das anders."],
        ["La Dra. Ruiz vive en EE. UU. desde 1990.", " ¿Por qué se fue?"],
        ["他说：“温度是3.5度。”", "然后走了！"],
        ["「そうだ。」と彼は言った。", "本当ですか？"],
    ],
)
def test_sentences_end_where_their_language_ends_them(sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in sentence_spans(text)] == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("Wann fährt die Fähre, und was kostet sie?", ["Wann fährt die Fähre", "was kostet sie?"]),
        ("Wo kauft man Salz und Pfeffer?", ["Wo kauft man Salz und Pfeffer?"]),
        ("¿Cuándo sale el barco y por qué tarda?", ["¿Cuándo sale el barco", "por qué tarda?"]),
        ("渡轮几点出发，票价是多少？", ["渡轮几点出发", "票价是多少？"]),
        ("如果下雨，渡轮几点出发？", ["如果下雨，渡轮几点出发？"]),
        ("船はいつ出ますか？また、料金はいくらですか？", ["船はいつ出ますか？", "また、料金はいくらですか？"]),
    ],
)
def test_a_question_is_cut_into_its_own_parts(question, parts):
    assert question_parts(question, language_of(question)) == parts


@given(st.text(alphabet="¿?？，、 yundwas何什么", min_size=1), st.sampled_from(sorted(LANGUAGE_PROFILES)))
def test_any_question_has_a_part(question, language):
    parts = question_parts(question, language)
    assert parts and all(parts)


@pytest.mark.parametrize(
    ("title", "topic"),
    [
        ("Wann fährt die Fähre?", "Wann fährt die Fähre"),
        ("¿cuánto cuesta el billete?", "Cuánto cuesta el billete"),
        ("渡轮几点出发？", "渡轮几点出发"),
        ("海" * 200, "海" * 40),
    ],
)
def test_a_topic_keeps_the_questions_own_words(title, topic):
    assert report_topic(title) == topic

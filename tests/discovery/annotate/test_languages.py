"""Cantonese and Taiwanese words, told from Mandarin by their spelling and their sentences."""

import gzip
import json
import random

import pytest

from benchmarks.languages import cantonese, propose
from tests.discovery.samples import uses
from training.sounds import build
from wordtide import discover
from wordtide.corpus import find
from wordtide.corpus.building import build_corpus
from wordtide.discovery.annotate.languages import languages_of
from wordtide.discovery.annotate.sounds import sounds
from wordtide.documents import Document
from wordtide.text.folding import fold

CANTONESE = (
    "佢尋晚又講起{}，好煩。",
    "我哋個個都話{}唔錯。",
    "你有冇聽過{}呀？",
    "{}呢樣嘢真係好難搞。",
    "講咗好多次{}啦。",
    "點解{}會咁受歡迎？",
    "阿媽問我{}係乜嚟。",
    "冇{}嘅話就麻煩喇。",
)
TRADITIONAL = (
    "昨天{}又上了新聞，大家都在討論。",
    "我覺得{}這個說法很有趣。",
    "關於{}，網友有不同的看法。",
    "最近很多人提到{}這個話題。",
    "朋友問我{}到底怎麼樣？",
    "記者調查發現，{}受到年輕人歡迎。",
)
QUOTED = tuple(frame.format("「{}」") for frame in TRADITIONAL)


@pytest.fixture
def language(base):
    def language(word, texts, category="new"):
        corpus = build_corpus(map(Document, texts), base, now=0)
        return languages_of(find(corpus, [fold(word)]), [word], [category])[0]

    return language


def test_a_cantonese_character_marks_a_word_in_any_text(language):
    assert language("瞓晏覺", uses("瞓晏覺")) == "yue"


def test_ordinary_characters_are_cantonese_only_in_cantonese_sentences(language):
    assert language("飛髮", uses("飛髮", frames=CANTONESE)) == "yue"
    assert language("飛髮", uses("飛髮", frames=CANTONESE[:2] + TRADITIONAL)) == "zh"


@pytest.mark.parametrize(("word", "category"), [("網紅", "new"), ("林書婷", "name")])
def test_mandarin_words_and_names_in_cantonese_sentences_stay_mandarin(language, word, category):
    assert language(word, uses(word, frames=CANTONESE), category) == "zh"


def test_a_word_that_taiwanese_shares_is_cantonese_in_cantonese_sentences(language):
    assert language("椅仔", uses("椅仔", frames=TRADITIONAL)) == "nan"
    assert language("椅仔", uses("椅仔", frames=CANTONESE)) == "yue"


@pytest.mark.parametrize("word", ["起肖", "假肖", "厝邊", "厝邊情", "阿莎力"])
def test_taiwanese_is_known_in_the_spellings_of_the_press(language, word):
    assert language(word, uses(word, frames=TRADITIONAL)) == "nan"


def test_a_likely_spelling_does_not_hold_in_simplified_characters(language):
    assert language("讀冊", uses("讀冊", frames=TRADITIONAL)) == "nan"
    assert language("读册", uses("读册")) == "zh"


def test_quotation_marks_decide_a_doubtful_word(language):
    assert language("古錐", uses("古錐", frames=TRADITIONAL)) == "zh"
    assert language("古錐", uses("古錐", frames=QUOTED)) == "nan"


@pytest.mark.parametrize("word", ["砲兵", "機車族", "快篩"])
def test_taiwans_mandarin_is_not_taiwanese(language, word):
    assert language(word, uses(word, frames=TRADITIONAL)) == "zh"


def test_languages_depend_on_neither_the_order_of_the_text_nor_the_other_words_listed():
    texts = uses("飛髮佬", "林書婷", frames=CANTONESE) + uses("起肖", "高鐵站", frames=TRADITIONAL)
    first, second = (
        {w.word: w.language for w in discover(random.Random(seed).sample(texts, len(texts)))}
        for seed in (1, 2)
    )
    assert first == second
    assert first.items() <= {w.word: w.language for w in discover(texts, everything=True)}.items()
    assert first["飛髮佬"] == "yue"


def test_the_shipped_table_is_the_one_that_the_word_lists_give():
    assert sounds() == build()


@pytest.mark.parametrize(
    ("text", "recall", "precision"), [("lihkg_forum", 0.8, 0.8), ("cantonese_speech", 0.77, 0.93)]
)
def test_cantonese_holds_its_floor(shared, text, recall, precision):
    figures = cantonese(text, propose(shared / "data", text))
    assert figures["recall"] >= recall
    assert figures["precision"] >= precision


def test_taiwanese_holds_its_floor(shared):
    """On the paragraphs of the news that hold a listed word."""
    listed = (shared / "data" / "words" / "taiwanese_in_news.txt").read_text("utf-8").split()
    with gzip.open(shared / "data" / "streams" / "cna_news.jsonl.gz") as file:
        lines = [line for record in map(json.loads, file) for line in record["text"].splitlines()]
    texts = {line for word in listed for line in lines if word in line}
    marked = {w.word for w in discover(texts, everything=True) if w.language == "nan"}
    assert len(marked.intersection(listed)) >= 13

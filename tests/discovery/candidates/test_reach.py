"""Words that jieba's units alone would not show: cut across, spaced, with digits, or drowned."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.candidates import read, share_kept, slang_recall
from tests.discovery.samples import FRAMES, by_word, uses
from wordtide import Document, discover
from wordtide.corpus.building import build_corpus
from wordtide.discovery.candidates.edges import mend_cut
from wordtide.discovery.small_sources import small_parts

CUT_ACROSS_AT_THE_END = (
    "昨天{}了解到新的情况。",
    "记者发现，{}人十分低调。",
    "据说{}此感到十分高兴。",
    "大家想知道{}何没有出席。",
    "会上{}首提出了三点建议。",
    "邻居说{}什么都不在乎。",
    "后来{}难地摇了摇头。",
    "{}期待已久的比赛做准备。",
)
CUT_ACROSS_AT_THE_START = tuple(
    f"{before}{{}}{after}。"
    for before, after in zip(
        ("他们请教", "记者专", "昨天提", "我想请", "警方询", "大家慰", "朋友访", "观众追"),
        ("的看法", "以后才明白", "这件事", "来吃饭", "和家人", "时很热情", "说了什么", "很久"),
        strict=True,
    )
)


def test_a_word_is_found_although_jieba_cuts_across_its_end(base):
    texts = uses("澜汐为", frames=CUT_ACROSS_AT_THE_END)
    assert sum("为" in base.cut(text) for text in texts) < 5
    words = by_word(discover(texts, everything=True))
    assert words["澜汐为"].count >= 5


def test_a_word_is_found_although_jieba_cuts_across_its_start(base):
    texts = uses("问澜汐", frames=CUT_ACROSS_AT_THE_START)
    assert sum("问" in base.cut(text) for text in texts) < 5
    assert by_word(discover(texts, everything=True))["问澜汐"].count >= 5


@settings(max_examples=60)
@given(st.lists(st.text("澜为了人此何提问请b ，", max_size=12), max_size=30), st.integers(1, 3))
def test_mending_the_cut_keeps_the_text_and_its_sentences(base, texts, min_count):
    texts = [*texts, *uses("b 澜为", frames=CUT_ACROSS_AT_THE_END)]
    corpus = build_corpus(map(Document, texts), base, now=0)
    mended = mend_cut(corpus, min_count)

    def sentences(one):
        strings = np.array(one.vocabulary.strings, object)[one.units] + np.where(
            one.is_padded, " ", ""
        )
        return ["".join(part) for part in np.split(strings, one.sentences.starts)]

    assert sentences(mended) == sentences(corpus)


@pytest.mark.parametrize(
    ("typed", "word"), [(" B 站", "B站"), (" V 友", "V友"), (" up 主", "up主")]
)
def test_latin_and_han_join_across_a_space(typed, word):
    found = by_word(discover(uses(typed)))[word]
    assert (found.language, found.count, found.spellings) == ("mixed", len(FRAMES), (word,))


@pytest.mark.parametrize("word", ["5G", "双11", "996", "00后"])
def test_a_word_may_hold_digits(word):
    assert word in by_word(discover(uses(word)))


@pytest.mark.parametrize(
    "amount",
    [
        "3个",
        "15%",
        "3.5",
        "2024年",
        "2024",
        "5月1日",
        "10:30",
        "299元",
        "￥299",
        "10kg",
        "第12",
        "5000",
        "128GB",
    ],
)
def test_quantities_dates_and_prices_are_not_words(amount):
    assert [w.word for w in discover(uses(amount)) if any(map(str.isdigit, w.key))] == []


def test_a_part_number_does_not_swallow_its_word():
    assert {w.word for w in discover(uses("澜汐泵117"))} & {"澜汐泵117", "117"} == set()


def test_small_sources_are_those_with_far_less_text_together_than_any_other(base):
    chance = random.Random(0)

    def names(**sizes):
        documents = [
            Document("".join(chance.choices("甲乙丙丁戊己庚辛壬癸猫狗鱼鸟", k=20)), source=name)
            for name, size in sizes.items()
            for _ in range(size)
        ]
        return [
            {
                part.documents.source_names[s]
                for s in part.documents.sources[part.sentences.documents]
            }
            for part in small_parts(build_corpus(documents, base, now=0))
        ]

    assert names(a=2, b=20, c=200) == [{"a", "b"}, {"a"}]
    assert names(a=10, b=10, c=200) == [{"a", "b"}]
    assert names(a=50, b=100) == names(**dict.fromkeys("abcdefghijkl", 10)) == names(a=5) == []


def test_a_large_source_takes_away_none_of_a_small_ones_proposals(shared):
    streams = shared / "data" / "streams"
    small, large = (
        read(streams / "lihkg_forum.jsonl.gz", 200),
        read(streams / "cna_news.jsonl.gz", 900),
    )
    assert share_kept(small, large) >= 0.97


def test_slang_is_found_in_a_short_list(shared):
    recall, proposals_per_target = slang_recall(shared)
    assert recall >= 0.85
    assert proposals_per_target <= 2.2


def test_a_small_source_cannot_publish_what_the_large_ones_speak_against():
    chance = random.Random(0)
    small = [Document(text, source="small") for text in uses("澜汐")]
    lines = ("".join(chance.choices("猫狗鱼鸟的了在我他们说看", k=12)) for _ in range(300))
    large = [Document(f"{line[:6]}澜汐茶{line[6:]}", source="large") for line in lines]
    assert by_word(discover(small))["澜汐"].score > 0.82
    assert by_word(discover(small + large))["澜汐"].score <= 0.6

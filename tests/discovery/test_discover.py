import math
import random
import re
from datetime import UTC, datetime, timedelta
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.discovery.samples import FRAMES, by_word, uses
from wordtide import Document, WordtideError, discover
from wordtide.corpus import occurrences, search, trie
from wordtide.corpus.batch import count_texts, gather_texts
from wordtide.corpus.building import build_corpus
from wordtide.corpus.window import Window
from wordtide.discovery.candidates.formulas import Thresholds
from wordtide.discovery.ranking import rank
from wordtide.words import Method

METHODS = get_args(Method)
START = datetime(2026, 1, 1, tzinfo=UTC)
MIXED = [
    *uses(
        "螺蛳粉", "螺螄粉", "迈克尔·乔丹", "消基會", "直播带货", "村BA", "ECFA", "哈哈哈", "一定是"
    ),
    "消費者文教基金會今天发布报告。",
    "消费者文教基金会提醒民众注意。",
]


def ranked(corpus, **options):
    return rank(corpus, **options).words


def corpus_of(texts, base):
    return build_corpus(map(Document, texts), base, now=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [[], [""], ["。"], ["你好"], ["abc 123"]])
def test_empty_and_tiny_input_give_nothing(base, texts, method):
    assert ranked(corpus_of(texts, base), method=method, everything=True) == []


def test_a_lone_string_is_one_text():
    assert "螺蛳粉" in by_word(discover("".join(uses("螺蛳粉"))))


def test_the_users_dictionary_makes_a_word_known():
    assert "螺蛳粉" not in by_word(discover(uses("螺蛳粉"), dictionary=["螺螄粉"], everything=True))


@pytest.mark.parametrize("options", [{"method": "magic"}, {"min_count": 0}, {"max_units": 9}])
def test_a_bad_option_is_named(base, options):
    with pytest.raises(WordtideError, match=next(iter(options))):
        rank(corpus_of([], base), **options)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10_000))
def test_order_batches_and_unit_numbers_change_nothing(base, method, seed):
    documents = [
        Document(text, source=f"feed{n % 3}", published=START + timedelta(hours=5 * n))
        for n, text in enumerate(MIXED + MIXED[::7])
    ]
    expected = rank(build_corpus(documents, base, now=2e9), method=method, everything=True)
    chance = random.Random(seed)
    chance.shuffle(documents)
    window, size = Window(base), chance.randint(1, 30)
    window.add("gone", count_texts(gather_texts([Document("粉丝说乔丹在村里")], 2e9), base))
    for start in range(0, len(documents), size):
        window.add(start, count_texts(gather_texts(documents[start : start + size], 2e9), base))
    window.remove("gone")
    assert expected.words
    assert rank(window.corpus(), method=method, everything=True) == expected


def test_working_in_small_parts_changes_nothing(base, monkeypatch):
    corpus = corpus_of(MIXED, base)
    expected = ranked(corpus, everything=True)
    monkeypatch.setattr(search, "_SHARD_UNITS", 40)
    monkeypatch.setattr(search, "_PIECE_UNITS", 70)
    monkeypatch.setattr(trie, "_SORT_UNITS", 90)
    monkeypatch.setattr(occurrences, "_GROUP_OCCURRENCES", 25)
    assert ranked(corpus, everything=True) == expected


def test_two_hundred_copies_of_a_headline_count_as_one(base):
    headline = "螺蛳粉店老板回应涨价"
    once = ranked(corpus_of([*MIXED, headline], base), everything=True)
    assert ranked(corpus_of([*MIXED, *[headline] * 200], base), everything=True) == once


@pytest.mark.parametrize("method", METHODS)
def test_words_come_best_first_and_once_each(base, method):
    words = ranked(corpus_of(MIXED, base), method=method, everything=True)
    assert words == sorted(
        words, key=lambda w: (-w.merit if method == "ranker" else -w.score, w.key)
    )
    assert len({word.key for word in words}) == len(words)
    assert all(0 <= word.score <= word.score + word.term_score <= 1.0001 for word in words)


def test_a_floor_adds_only_the_candidates_that_reach_it(base):
    corpus = corpus_of(MIXED, base)
    everything, kept = ranked(corpus, everything=True), ranked(corpus, floor=0.1)
    assert ranked(corpus) == [word for word in everything if word.proposed]
    assert kept == [w for w in everything if w.proposed or w.score + w.term_score >= 0.1]
    assert len(ranked(corpus)) < len(kept) < len(everything)


def test_a_word_reports_its_spellings_and_spread():
    texts = uses("螺螄粉", frames=FRAMES[:5]) + uses("螺蛳粉", frames=FRAMES[5:])
    documents = [
        Document(text, source=f"feed{n % 3}", published=START + timedelta(days=n // 2))
        for n, text in enumerate(texts)
    ]
    word = by_word(discover(documents))["螺螄粉"]
    assert (word.key, word.spellings) == ("螺蛳粉", ("螺螄粉", "螺蛳粉"))
    assert (word.count, word.documents, word.sources, word.days, word.contexts) == (8, 8, 3, 4, 8)


def test_entropy_ratio_follows_its_thresholds(base):
    corpus = corpus_of(uses("螺蛳粉"), base)
    assert "螺蛳粉" in by_word(ranked(corpus, method="entropy-ratio"))
    assert not ranked(corpus, method="entropy-ratio", thresholds=Thresholds(pmi=30))


def test_collocations_grow_to_the_length_allowed(base):
    corpus = corpus_of(uses("鑫淼焱垚犇骉"), base)
    assert "鑫淼焱垚犇骉" not in by_word(ranked(corpus, method="collocation"))
    assert "鑫淼焱垚犇骉" in by_word(rank(corpus, method="collocation", max_units=8).words)


@pytest.mark.parametrize("method", ["collocation", "entropy-ratio"])
def test_glue_is_named_and_never_proposed(base, method):
    texts = [f"{a}一定是{b}。" for a, b in zip("他她你我它这那", "对错好坏真假谁", strict=True)]
    glue = by_word(ranked(corpus_of(texts, base), method=method, everything=True))["一定是"]
    assert (glue.category, glue.proposed) == ("collocation", False)


@settings(max_examples=25)
@given(
    st.lists(st.text("哈村著基会仔·（）简称 aB1.ğあ𠀀\n", max_size=30), max_size=25),
    st.sampled_from(METHODS),
)
def test_any_text_gives_words_that_it_really_holds(base, texts, method):
    words = ranked(corpus_of(texts, base), method=method, min_count=1, everything=True)
    assert len({word.key for word in words}) == len(words)
    for word in words:
        assert all(
            any(spelling in re.sub("[ ·]", "", text) or spelling in text for text in texts)
            for spelling in word.spellings
        )
        assert word.count >= word.documents >= 1
        assert all(map(math.isfinite, (word.score, word.pmi, word.left_ratio, word.right_ratio)))

from collections import Counter
from datetime import UTC, datetime

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordtide.corpus import find, find_across_units, newest_examples
from wordtide.corpus.building import build_corpus
from wordtide.corpus.search import find_whole_units
from wordtide.corpus.usage import find_spellings
from wordtide.documents import Document
from wordtide.text.folding import fold
from wordtide.text.kinds import without_padding

NOW = 1_800_000_000
TOKENS = ["我们", "這個", "澜", "汐", "茶", "的", "PO", "12", "，", " ", "。", "\n", "😀", "𨋢"]
texts = st.lists(st.lists(st.sampled_from(TOKENS), max_size=12).map("".join), max_size=12)
queries = st.lists(st.lists(st.sampled_from(TOKENS[:9]), max_size=3).map("".join), max_size=8)


def test_nothing_joins_across_punctuation(base):
    corpus = build_corpus([Document("澜，汐。澜 汐。喝澜汐茶")], base, NOW)
    assert find(corpus, ["澜汐", "", "不在", "瀾汐"]).counts.tolist() == [1, 0, 0, 1]
    assert find(corpus, ["汐"]).neighbours(0) == ({"": 1, "澜": 1}, {"": 1, "茶": 1})


@given(texts, queries)
def test_search_finds_what_a_plain_scan_finds(base, contents, strings):
    corpus = build_corpus([Document(text) for text in contents], base, NOW)
    units = [corpus.vocabulary.strings[unit] for unit in corpus.units]
    expected = [
        (index, position)
        for index, wanted in enumerate(
            base.cut(without_padding(fold(string))) for string in strings
        )
        for position in range(len(units))
        if wanted and units[position : position + len(wanted)] == wanted
    ]
    found = find_whole_units(corpus, strings)
    assert list(zip(found.owners, found.positions, strict=True)) == expected
    assert found.sentences.tolist() == [units[:at].count("\n") - 1 for at in found.positions]
    holders = Counter(owner for owner, _ in set(zip(found.owners, found.documents, strict=True)))
    assert found.document_counts().tolist() == [holders[n] for n in range(len(strings))]


CROSSING = st.text("王大为了解上分析的b1 ，", max_size=14)


@given(
    st.lists(CROSSING, max_size=8),
    st.lists(st.text("王大为上分b", min_size=2, max_size=3), max_size=5),
)
def test_whole_units_and_overlaps_are_every_match_of_the_characters(base, contents, strings):
    corpus = build_corpus([Document(text) for text in contents], base, NOW)
    text = "".join(corpus.vocabulary.strings[unit] for unit in corpus.units)
    uses = find(corpus, strings)
    overlaps = find_across_units(corpus, strings, np.arange(len(corpus.sentences.hashes)))
    expected = [sum(text.startswith(s, at) for at in range(len(text))) for s in strings]
    assert (find_whole_units(corpus, strings).counts + overlaps.counts).tolist() == expected
    assert (uses.counts >= find_whole_units(corpus, strings).counts).all()
    for found in (uses, overlaps):
        for string, examples in zip(strings, newest_examples(found, 20), strict=True):
            assert all(example.match.replace(" ", "") == string for example in examples)


def test_a_use_may_cut_across_a_unit_only_where_jieba_would_prefer_it(base):
    corpus = build_corpus([Document("王大为了解情况。在会上分析形势。他在北京大学")], base, NOW)
    found = find(corpus, ["王大为", "上分", "北京"])
    assert found.counts.tolist() == [1, 0, 0]
    assert [(e.before, e.match, e.after) for e in newest_examples(found, 1)[0]] == [
        ("", "王大为", "了解情况")
    ]


def test_a_space_between_latin_and_han_is_no_boundary(base):
    texts = ["我在 B 站看 UP 主", "打开B站吧", "去 B\u3000站了", "选 b  站着", "双 11 到了"]
    found = find(build_corpus(map(Document, texts), base, NOW), ["b站", "up 主", "双11"])
    assert found.counts.tolist() == [3, 1, 1]
    assert find_spellings(found.select(np.array([0, 2]))) == [("B站",), ("双11",)]
    [[example]] = newest_examples(found.select(np.array([1])), 1)
    assert (example.before, example.match, example.after) == ("我在 B 站看 ", "UP 主", "")


@given(texts, queries)
def test_a_search_of_some_sentences_finds_only_what_they_hold(base, contents, strings):
    corpus = build_corpus([Document(text) for text in contents], base, NOW)
    whole = find(corpus, strings)
    part = find(corpus, strings, np.arange(0, len(corpus.sentences.hashes), 2))
    inside = whole.sentences % 2 == 0
    assert part.positions.tolist() == whole.positions[inside].tolist()
    assert part.owners.tolist() == whole.owners[inside].tolist()


def test_neighbours_come_commonest_first(base):
    corpus = build_corpus([Document("买澜汐茶。我喝澜汐茶吧。他喝澜汐茶")], base, NOW)
    left, right = find(corpus, ["不在", "瀾汐茶"]).neighbours(1)
    assert (list(left.items()), list(right.items())) == (
        [("喝", 2), ("买", 1)],
        [("", 2), ("吧", 1)],
    )


def test_examples_are_newest_first_and_from_different_documents_while_those_last(base):
    documents = [
        Document(text, source=str(day), published=datetime(2026, 1, day, tzinfo=UTC))
        for day, text in ((1, "买澜汐茶"), (3, "喝澜汐茶。卖瀾汐茶"), (2, "送澜汐茶"))
    ]
    found = find(build_corpus(documents, base, NOW), ["不在", "澜汐茶", "买"])
    sources = [[example.source for example in some] for some in newest_examples(found, 4)]
    assert sources == [[], ["3", "2", "1", "3"], ["1"]]

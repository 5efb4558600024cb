from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import documents, tables
from wordtide.arrays import sum_by_key
from wordtide.corpus import find, newest_examples
from wordtide.corpus.batch import Batch, count_texts, gather_texts, join_texts, select_texts
from wordtide.corpus.building import build_corpus
from wordtide.corpus.window import Window
from wordtide.documents import MAX_DOCUMENT_CHARACTERS, Document
from wordtide.errors import InputError
from wordtide.storage.packing import pack, unpack
from wordtide.text.folding import fold
from wordtide.text.kinds import without_padding
from wordtide.text.sentences import mark_sentences

NOW = 1_800_000_000
TOKENS = ["我们", "這個", "澜", "汐", "茶", "的", "PO", "12", "，", " ", "。", "\n", "😀", "𨋢"]
texts = st.lists(st.lists(st.sampled_from(TOKENS), max_size=12).map("".join), max_size=12)


def batch_of(contents, base):
    return count_texts(gather_texts([Document(text) for text in contents], NOW), base)


@given(texts)
def test_counts_equal_a_plain_counter_over_distinct_sentences(base, contents):
    # Copies that differ only in punctuation or numbers are one sentence, so leave just one of each.
    distinct = {}
    for line in mark_sentences(fold("\n".join(contents))).split("\n"):
        units = [unit if unit.isalnum() else "\n" for unit in base.cut(without_padding(line))]
        if set(units) - {"\n"}:
            distinct.setdefault(
                tuple(u for u in units if u != "\n" and not (u.isascii() and "1" in u)),
                (line, units),
            )
    unigrams, bigrams = Counter(), Counter()
    for _, units in distinct.values():
        unigrams.update(unit for unit in units if unit != "\n")
        bigrams.update(pair for pair in pairwise(["\n", *units, "\n"]) if pair != ("\n", "\n"))
    lines = [line for line, _ in distinct.values()]
    repeated = [Document(text) for text in [*lines, "。".join(lines), *lines]]
    assert tables(build_corpus(repeated, base, NOW)) == (unigrams, bigrams)


@given(texts.filter(len))
def test_a_stored_batch_holds_its_own_unigram_and_bigram_counts(base, contents):
    counts = unpack(pack(batch_of(contents, base)), Batch).counts
    units = base.cut(mark_sentences(fold("\n".join([*contents, ""]))))
    assert Counter(dict(zip(counts.vocabulary, counts.unigrams.tolist(), strict=True))) == Counter(
        units
    )
    words = ["\n", *(unit if unit.isalnum() else "\n" for unit in units)]
    pairs = (divmod(int(key), len(counts.vocabulary)) for key in counts.bigram_steps.cumsum())
    names = ((counts.vocabulary[left], counts.vocabulary[right]) for left, right in pairs)
    expected = Counter(pair for pair in pairwise(words) if pair != ("\n", "\n"))
    assert dict(zip(names, counts.bigram_counts.tolist(), strict=True)) == expected


@given(st.lists(texts.filter(len), min_size=1, max_size=4), st.data())
def test_removing_a_batch_is_like_never_adding_it(base, groups, data):
    window = Window(base)
    for number, contents in enumerate(groups):
        window.add(number, unpack(pack(batch_of(contents, base)), Batch))
    window.corpus()
    gone = data.draw(st.sets(st.sampled_from(range(len(groups)))))
    for number in gone:
        window.remove(number)
    left = [Document(text) for n, group in enumerate(groups) if n not in gone for text in group]
    assert tables(window.corpus()) == tables(build_corpus(left, base, NOW))


def test_the_vocabulary_forgets_units_that_have_left(base):
    window = Window(base)
    for day in range(30):
        window.add(
            day, batch_of([" ".join(f"word{day}x{n}" for n in range(50)) + chr(0x6C34 + day)], base)
        )
        if day >= 2:
            window.remove(day - 2)
        corpus = window.corpus()
    assert len(corpus.vocabulary) < 300
    assert find(corpus, ["word29x3", "word3x3"]).counts.tolist() == [1, 0]
    assert find(corpus, ["word29x3"]).neighbours(0) == ({"": 1}, {"": 1})


def test_a_repeated_sentence_is_credited_to_its_earliest_copy(base):
    copies = [
        Document("转发。我爱澜汐茶！", source="late", published=datetime(2026, 1, 2, tzinfo=UTC)),
        Document(
            "他说：“我愛瀾汐茶。”", source="early", published=datetime(2026, 1, 1, tzinfo=UTC)
        ),
    ]
    corpus = build_corpus(copies, base, NOW)
    [[example]] = newest_examples(find(corpus, ["澜汐茶"]), 5)
    assert (example.source, example.match) == ("early", "瀾汐茶")


@given(texts.filter(len), st.data())
def test_selecting_and_joining_keep_each_document_whole(contents, data):
    some = [Document(text, source=text[:1], url=str(n)) for n, text in enumerate(contents)]
    rows = sorted(data.draw(st.sets(st.sampled_from(range(len(some))), min_size=1)))
    joined = join_texts([gather_texts([document], NOW) for document in some])
    selected = select_texts(joined, np.array(rows))
    assert selected.text == "".join(f"{contents[row]}\n" for row in rows)
    assert selected.urls == list(map(str, rows))
    assert [selected.source_names[s] for s in selected.sources] == [some[r].source for r in rows]


def test_forked_counting_equals_counting_in_one_process(base):
    many = documents(15_000, NOW)
    assert tables(build_corpus(many, base, NOW, 2)) == tables(build_corpus(many, base, NOW))


def test_a_document_over_the_limit_is_refused(base):
    with pytest.raises(InputError, match="over the limit"):
        build_corpus([Document("字" * (MAX_DOCUMENT_CHARACTERS + 1))], base, NOW)


def test_keys_too_wide_to_pack_are_still_summed():
    keys, sums = sum_by_key(np.array([2**60, 1, 2**60]), np.array([2**20, 5, 1]))
    assert (keys.tolist(), sums.tolist()) == ([1, 2**60], [5, 2**20 + 1])

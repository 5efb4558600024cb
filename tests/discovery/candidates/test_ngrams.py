import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.discovery.samples import uses
from wordtide import Document
from wordtide.corpus import search
from wordtide.corpus.building import build_corpus
from wordtide.discovery.candidates import ngrams
from wordtide.discovery.candidates import selection as candidates
from wordtide.discovery.candidates.splits import weakest_splits
from wordtide.discovery.explain import explain, look_up
from wordtide.text.kinds import Kind

lines = st.lists(st.text("猫狗鱼鸟的了，", min_size=1, max_size=14), max_size=40)


def corpus_of(texts, base):
    return build_corpus(map(Document, texts), base, now=0)


def counted(corpus, grams):
    keys = candidates.spell(corpus, grams, np.arange(len(grams.counts)))
    return sorted(zip(keys, grams.counts.tolist(), strict=True))


@settings(max_examples=40)
@given(lines, st.integers(1, 3))
def test_counts_and_entropies_equal_plain_counting(base, texts, min_count):
    corpus = corpus_of(texts, base)
    words = (corpus.vocabulary.kinds != Kind.BOUNDARY)[corpus.units].tolist()
    units = corpus.units.tolist()
    followers = defaultdict(Counter)
    for start in range(len(units)):
        for end in range(start + 1, min(start + ngrams.MAX_CHARACTERS + 1, len(units))):
            if all(words[start:end]):
                followers[tuple(units[start:end])][units[end] if words[end] else -end] += 1

    grams = ngrams.count_ngrams(corpus, min_count)
    rows = zip(
        grams.positions, grams.sizes.tolist(), grams.counts, grams.right.entropy, strict=True
    )
    found = {tuple(units[at : at + size]): (count, bits) for at, size, count, bits in rows}
    assert found.keys() == {gram for gram, seen in followers.items() if seen.total() >= min_count}
    for gram, (count, bits) in found.items():
        shares = [n / count for n in followers[gram].values()]
        assert count == followers[gram].total()
        assert bits == pytest.approx(-sum(p * math.log2(p) for p in shares), abs=1e-6)


def test_the_cap_raises_the_minimum_count_alike_however_the_units_are_sharded(base, monkeypatch):
    corpus = corpus_of(uses(*"甲乙丙丁戊己", "螺蛳粉", "村ba"), base)
    whole = ngrams.count_ngrams(corpus, 2, max_ngrams=30)
    monkeypatch.setattr(search, "_SHARD_UNITS", 20)
    sharded = ngrams.count_ngrams(corpus, 2, max_ngrams=30)
    assert sharded.min_count == whole.min_count > 2
    assert 0 < len(sharded.counts) <= 30
    assert counted(corpus, sharded) == counted(corpus, ngrams.count_ngrams(corpus, whole.min_count))


def test_any_run_of_units_is_measured_as_the_table_measures_it(base):
    corpus = corpus_of(uses("村霸王菇", "村霸", "王菇"), base)
    grams = ngrams.count_ngrams(corpus, 5)
    row = candidates.spell(corpus, grams, np.arange(len(grams.counts))).index("村霸王菇")
    in_table = weakest_splits(grams, np.array([row]))
    weakest = explain("村霸王菇", look_up(corpus, "村霸王菇"), {}, 5)
    assert (weakest.pmi, weakest.left_ratio, weakest.right_ratio) == pytest.approx(
        (in_table.pmi[0], in_table.left_ratio[0], in_table.right_ratio[0])
    )
    assert explain("没有出现", look_up(corpus, "没有出现"), {}, 5).splits == []

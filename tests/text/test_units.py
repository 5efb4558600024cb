import gzip
import random

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import sentence
from wordtide.text.base import BaseDictionary, Entry, _respelt_by_folding
from wordtide.text.folding import fold
from wordtide.text.sentences import mark_sentences


def test_folding_joins_scripts_widths_and_cases():
    assert fold("臺灣ＥＣＦＡ協議，Po文　麥可‧喬丹") == "台湾ecfa协议,po文 麦可·乔丹"


@given(st.text() | st.text("這裡乾著（）。！記者編輯：「http://a@b·\r\n１İß"))
def test_offsets_survive_folding_and_marking(text):
    folded = fold(text)
    assert len(mark_sentences(folded)) == len(folded) == len(text)
    assert fold(folded) == folded


def test_a_known_word_that_folding_respells_stays_one_unit(base):
    assert base.cut(fold("乾隆穿T恤")) == ["干隆", "穿", "t恤"]


def test_a_known_word_need_not_be_one_unit(base):
    assert base.knows("内卷")
    assert base.cut("内卷") == ["内", "卷"]


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("（中央社記者王小明台北1日電）今天下雨", "王小明"),
        ("今天下雨\n责任编辑：王小明\n", "王小明"),
        ("今天下雨[笑cry]", "cry"),
        ("今天下雨 https://example.com/a?b=1", "example"),
    ],
)
def test_bylines_and_addresses_are_not_text(text, gone):
    marked = mark_sentences(fold(text))
    assert gone not in marked
    assert "今天下雨" in marked


def test_a_dot_joins_only_inside_a_name():
    assert mark_sentences("·迈克尔·乔丹·") == " 迈克尔·乔丹 "


def test_the_fingerprint_follows_the_words_and_not_their_order():
    one, other = Entry("澜汐茶"), Entry("鸮眠舱", 10, "n")
    assert BaseDictionary([one, other]).fingerprint == BaseDictionary([other, one]).fingerprint
    assert BaseDictionary([one]).fingerprint != BaseDictionary([other]).fingerprint


@pytest.fixture(scope="module")
def both_cuts(tmp_path_factory):
    entries = [Entry("澜汐茶"), Entry("鸮眠舱", 50)]
    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = str(tmp_path_factory.mktemp("jieba"))
    tokenizer.initialize()
    for entry in _respelt_by_folding():
        if not tokenizer.FREQ.get(entry.word):
            tokenizer.add_word(entry.word, entry.frequency)
    for entry in entries:
        tokenizer.add_word(entry.word, entry.frequency)
    base = BaseDictionary(entries)
    return lambda text: (base.cut(text), tokenizer.lcut(text, HMM=False))


def test_units_are_jiebas_cut(both_cuts):
    chance = random.Random(1)
    text = "".join(sentence(chance) for _ in range(300)) + "c++和3.5%的a-b café 𨋢㗎"
    ours, jiebas = both_cuts(mark_sentences(fold(text)))
    assert ours == jiebas


def test_units_are_jiebas_cut_on_real_text(both_cuts, shared):
    with gzip.open(shared / "data/gold/patents.txt.gz", "rt", encoding="utf-8") as file:
        ours, jiebas = both_cuts(mark_sentences(fold(file.read().replace(" ", ""))))
    assert ours == jiebas

import numpy as np
import pytest

from benchmarks.coinages import old_news_novelty, slang_novelty
from tests.discovery.samples import by_word, uses
from tests.support.streams import stories
from wordtide import discover
from wordtide.corpus import find
from wordtide.corpus.building import build_corpus
from wordtide.discovery.explain import explain, look_up
from wordtide.discovery.novelty.contexts import Contexts
from wordtide.discovery.novelty.older_text import older_text
from wordtide.documents import Document


def test_older_text_holds_whole_latin_words_and_long_strings():
    keys = ["我们", "windows", "indow", "中华人民共和国", "中华人民共和墩", "菌墩墩", ""]
    assert (older_text().days(keys) > 0).tolist() == [True, True, False, True, False, False, False]


def test_contexts_tell_an_event_from_a_free_word_whatever_the_order(base):
    documents = stories(0, 40, word="菌墩墩") + stories(0, 40, word="，暴雨“云吞吞”预警，")
    features, again = (
        Contexts(find(build_corpus(some, base, 2**33), ["菌墩墩", "云吞吞"])).features()
        for some in (documents, documents[::-1])
    )
    assert features["context.shared_word"][0] < 0.5 < features["context.shared_word"][1]
    assert features["context.quoted"].tolist() == [0, 1]
    assert np.allclose(features.values, again.values, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "novelty", "kinds"),
    [
        ("經濟", "established", {"in_dictionary", "in_background"}),
        ("菌墩墩", None, {"not_in_background", "quoted", "varied"}),
        ("从未写过的墩", None, {"not_in_background"}),
        ("的", "established", {"in_dictionary"}),
        ("", None, set()),
        ("a，\nb", None, set()),
    ],
)
def test_any_string_has_its_novelty_explained(base, text, novelty, kinds):
    documents = [*stories(0, 30, word="“菌墩墩”"), Document("的")]
    explanation = explain(text, look_up(build_corpus(documents, base, 2**33), text), {}, 5)
    assert explanation.novelty == novelty
    assert kinds <= {reason.kind for reason in explanation.novelty_reasons}


def test_much_slang_is_new_and_hardly_any_old_news(shared):
    slang, news = slang_novelty(shared / "data"), old_news_novelty(shared / "data")
    assert slang["new"] >= 0.4 * slang.total()
    assert news["new"] <= 0.02 * news.total()


def test_a_word_that_a_dictionary_lists_is_established_however_slangy_its_uses():
    frames = (
        "哈哈哈{}真的太好笑了",
        "我也想{}啊",
        "你别{}了好吗",
        "今天又{}，开心",
        "谁懂{}的快乐",
        "{}，太爱了",
    )
    words = by_word(discover(uses("碎碎念", "趴趴走", frames=frames)))
    assert [words[key].novelty for key in ("碎碎念", "趴趴走")] == ["established"] * 2

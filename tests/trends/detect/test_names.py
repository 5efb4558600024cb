"""Names that jieba's tags and the ranker's category miss."""

import pytest

from wordtide.trends.detect.names import is_name
from wordtide.words import Word


def candidate(key, category, pos):
    return Word(key, key, 9, 9, 0.9, True, 0, 0, 0, 0, 0, category, "zh", pos=pos)


@pytest.mark.parametrize("key", ["阿富汗", "约旦", "合肥", "微软", "安倍", "北大"])
def test_a_known_name_is_one_whatever_jieba_tags_it(key):
    assert is_name(key, None)


@pytest.mark.parametrize("key", ["中秋节", "世界杯", "英语", "奥运会"])
def test_festivals_events_and_languages_stay_with_the_words(key):
    assert not is_name(key, None)


@pytest.mark.parametrize(
    ("key", "expected"),
    [("岸田文雄", True), ("禹相虎", True), ("莱万斯基", True), ("芋泥波波", False)],
)
def test_japanese_korean_and_transliterated_names_are_people(key, expected):
    assert is_name(key, candidate(key, "name", "nr")) is expected


@pytest.mark.parametrize(
    ("key", "expected"),
    [("江汉大学", True), ("挪威气象局", True), ("挪威南部", False), ("海绵城市", False)],
)
def test_a_term_may_be_a_place_or_an_organisation(key, expected):
    assert is_name(key, candidate(key, "term", "n")) is expected

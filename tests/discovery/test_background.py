import numpy as np
import pytest

from wordtide.discovery.background import background
from wordtide.text.folding import characters_in, fold, to_codes


def bits(text: str) -> float:
    codes = to_codes("\n" + text)
    return -float(background().log_bigram(codes[:-1], codes[1:]).sum())


@pytest.mark.parametrize("previous", "\n的我蹒a7𠮷")
def test_what_may_follow_a_character_sums_to_about_one(previous):
    alphabet = np.unique(to_codes(fold(characters_in("一-龥a-z0-9") + "\n")))
    chances = 2 ** background().log_bigram(to_codes(previous), alphabet)
    assert chances.sum() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("text", ["我们今天去学校", "步履蹒跚", "佢哋唔系", "2020年", "windows"])
def test_ordinary_text_is_likelier_than_the_same_backwards(text):
    assert bits(text) + 4 < bits(text[::-1])


def test_every_digit_is_as_likely_as_another():
    assert bits("第3名") == bits("第8名")


def test_every_code_point_has_a_finite_probability():
    codes = np.arange(0, 0x110000, 7, dtype=np.uint32)
    assert np.isfinite(background().log_unigram(codes)).all()
    assert (background().log_bigram(codes[::-1], codes) < 0).all()

"""Builds the table of characters by which Taiwanese words are recognised.

python -m training.sounds

The press writes a Taiwanese word with characters whose Mandarin reading is close to it, tones
included. To find those, pinyin and Tâi-lô are both reduced to one rough spelling.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from math import log2

import msgspec

from wordtide.discovery.annotate.sounds import SOUNDS_FILE, Sounds, pinyin
from wordtide.text.folding import fold
from wordtide.text.packaged import package_file
from wordtide.text.wordlists import cedict_entries, is_proper_noun, mandarin_gloss, taiwanese


def pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


MOST_WORDS_OF_AN_UNPRODUCTIVE_CHARACTER = 30

TAILO = re.compile(r"(tsh|ts|[ptk]h?|[bghjlmns]?)(.+?)(?:nn)?(h)?")
TAILO_INITIALS = pairs("tsh:c ts:z j:r p:b t:d k:g ph:p th:t kh:k")
TAILO_FINALS = pairs("oo:u ue:ui ing:in im:in am:an iam:ian")
PINYIN = re.compile(r"([zcs]h|[^aeiouyw]?)(.+)([1-5])")
PINYIN_INITIALS = pairs("zh:z j:z ch:c q:c sh:s x:s")
PINYIN_FINALS = pairs("ao:au iao:iau ou:o uo:o ei:e ie:e ing:in")
# By Tâi-lô's tone mark, the Mandarin tones of like pitch: before another syllable, where tone
# sandhi applies, and at the end of a word.
TONES = {
    "": ("123", "1"),
    "\u0301": ("1", "4"),
    "\u0300": ("4", "34"),
    "\u0302": ("23", "2"),
    "\u0304": ("3", "134"),
    "\u030d": ("3", "14"),
}
UNMARKED_BEFORE_H = "14", "34"
TONE_MARK = re.compile("[\u0300-\u036f]")


def build() -> Sounds:
    entries = [(t.decode(), s.decode(), gloss) for t, s, gloss in cedict_entries()]
    mandarin = Counter("".join({s for _, s, gloss in entries if not is_proper_noun(gloss)}))
    listed = Counter("".join(w for w, reading in taiwanese().items() if reading[0].islower()))
    variants = {t: s for t, s, _ in entries if t in listed and not mandarin_gloss(t)}
    scale = mandarin.total() / listed.total()
    for variant, usual in variants.items():
        mandarin[variant] = mandarin[usual]
    homophones = defaultdict(str)
    for character in sorted(listed):
        if reading := pinyin(character):
            homophones[reading] += character
    readings = sorted({pinyin(s) for _, s, _ in entries if len(s) == 1})
    return Sounds(
        keyness={c: round(log2(scale * (n + 1) / (mandarin[c] + 3)), 2) for c, n in listed.items()},
        productive=frozenset(
            c for c, n in mandarin.items() if n > MOST_WORDS_OF_AN_UNPRODUCTIVE_CHARACTER
        ),
        simplified=frozenset("".join(s for _, s, _ in entries)).difference(
            *(t for t, _, _ in entries)
        ),
        variants=variants,
        homophones=dict(homophones),
        alike=(sound_alikes(readings, is_last=False), sound_alikes(readings, is_last=True)),
    )


def sound_alikes(readings: list[str], is_last: bool) -> dict[str, str]:
    packed = package_file("taibun", "data/prons.msgpack").read_bytes()
    heard = defaultdict(str)
    for character, syllables in msgspec.msgpack.decode(packed).items():
        for syllable in "/".join(syllables).split("/"):
            for sound in sounds_of_tailo(syllable, is_last):
                heard[sound] += f"{fold(character)}{syllable} "
    return {r: alike for r in readings if (alike := heard.get(sound_of_pinyin(r)))}


def sounds_of_tailo(syllable: str, is_last: bool) -> list[str]:
    """Mandarin has no nasal vowel and no glottal stop, so writers ignore both."""
    marked = unicodedata.normalize("NFD", syllable.lower())
    mark = "".join(TONE_MARK.findall(marked))
    if mark not in TONES or not (parts := TAILO.fullmatch(marked.replace(mark, ""))):
        return []
    initial, final, stop = parts.groups()
    sound = TAILO_INITIALS.get(initial, initial) + TAILO_FINALS.get(final, final)
    tones = UNMARKED_BEFORE_H if stop and not mark else TONES[mark]
    return [sound + tone for tone in tones[is_last]]


def sound_of_pinyin(reading: str) -> str:
    if not (parts := PINYIN.fullmatch(reading.replace(":", ""))):
        return ""
    initial, final, tone = parts.groups()
    final = re.sub("^wu?", "u", re.sub("^yi?", "i", final))
    return PINYIN_INITIALS.get(initial, initial) + PINYIN_FINALS.get(final, final) + tone


if __name__ == "__main__":
    SOUNDS_FILE.write_bytes(msgspec.msgpack.encode(build(), order="deterministic"))

"""The word that a person means by what they typed: in either script, `B 站` is B站."""

from wordtide.lexicon.records import Lexicon
from wordtide.text.folding import fold
from wordtide.text.kinds import without_padding


def typed_key(lexicon: Lexicon, text: str) -> str:
    """A word that was stored with a space between its Latin and its Han keeps that key."""
    folded = fold(text.strip())
    return folded if " " not in folded or folded in lexicon.records else without_padding(folded)


def spelling_of(key: str, text: str) -> str:
    """The text, less the spaces that its key lacks."""
    if len(key) == len(text):
        return text
    pairs = zip(text, fold(text), strict=True)
    return "".join(next(typed for typed, folded in pairs if folded == wanted) for wanted in key)

"""Lists of words in the order of how likely each is to be a recent coinage."""

from collections.abc import Iterable

from wordtide.words import Novelty, Word


def likeliest_first(words: Iterable[Word]) -> list[Word]:
    """Ties, and words with no `novelty_score`, keep their order."""
    return sorted(words, key=lambda word: -(word.novelty_score or 0))


def with_novelty(words: Iterable[Word], novelty: Novelty | None) -> list[Word]:
    """All if `novelty` is None. New words come likeliest first, and others keep their order."""
    chosen = [word for word in words if novelty in (None, word.novelty)]
    return likeliest_first(chosen) if novelty == "new" else chosen

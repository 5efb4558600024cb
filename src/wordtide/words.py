"""What discovery says about a string."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["ranker", "entropy-ratio", "collocation"]
Category = Literal["name", "abbreviation", "derived", "new", "term", "ambiguous", "collocation"]
Language = Literal["zh", "nan", "en", "mixed"]


@dataclass(slots=True)
class Word:
    """A ranked candidate. Counts are over the distinct sentences of the text."""

    word: str
    """The commonest spelling seen."""
    key: str
    """The folded form, which all its spellings share."""
    count: int
    documents: int
    score: float
    """By the ranker, the probability that a segmenter should keep the string whole."""
    proposed: bool
    pmi: float
    """This and the two ratios are those of the weakest split."""
    left_entropy: float
    right_entropy: float
    left_ratio: float
    right_ratio: float
    category: Category
    language: Language
    term_score: float = 0.0
    """The probability that it is a complete expression which a segmenter may split."""
    pos: str = ""
    """A guessed part of speech, as one of jieba's tags."""
    spellings: tuple[str, ...] = ()
    """The spellings seen, commonest first."""
    full_form: str | None = None
    """What an abbreviation stands for, where the text holds it."""
    contexts: int = 0
    """Distinct pairs of left and right neighbours; each boundary is a new neighbour."""
    sources: int = 0
    days: int = 0

"""From probabilities to what is proposed, and in which category."""

from dataclasses import dataclass, replace

import numpy as np

from wordtide.arrays import Bools, Floats, Ints
from wordtide.discovery.annotate.latin import are_pieces
from wordtide.discovery.annotate.taiwanese import is_listed_as_taiwanese
from wordtide.discovery.candidates.selection import Candidates
from wordtide.discovery.features.tables import FUNCTION_TAGS
from wordtide.discovery.features.units import Units
from wordtide.discovery.model.ranker import WORD_CATEGORIES, Predictions
from wordtide.text.folding import to_codes
from wordtide.words import Category

_OTHERS: tuple[Category, ...] = ("term", "catchphrase", "ambiguous", "collocation")
CATEGORIES = (*WORD_CATEGORIES, *_OTHERS)
_TERM, _CATCHPHRASE, _AMBIGUOUS, _GLUE = range(len(WORD_CATEGORIES), len(CATEGORIES))

LEAST_WORD = 0.6
"""What P(word) + P(term) / 2 must reach. Terms count half, as some standards keep them whole."""
# The model knows only Mandarin, so less is asked of a word that is listed as Taiwanese.
_LEAST_TAIWANESE_WORD = 0.2
_LEAST_EXPRESSION = 0.8
_MOST_WORD_OF_A_TERM = 0.55
_LEAST_WORD_INSIDE_A_TERM = 0.7
# In a shorter string, the model's doubt is about an affix, not between a word and a phrase.
_TERM_CHARACTERS = 4
# The score that proposes a catchphrase falls as sure ones make up more of the candidates: in text
# that is full of them, a doubtful one is likelier to be one too.
_SURE_CATCHPHRASE, _SHARES_SURE, _LEAST_CATCHPHRASE = 0.5, (0.01, 0.04), (0.45, 0.25)
# From this score it has the category, proposed or not, so that trends can follow it.
_POSSIBLE_CATCHPHRASE = 0.15
_LEAST_CATEGORY = 0.36
_GLUE_UNITS = 3
_MOST_GLUE, _MOST_SURE_GLUE = 0.3, 0.05
_LINKING_VERBS = to_codes("是有会能要")
# A piece of a longer word is a word too if this share of its uses, or `min_count`, is elsewhere.
_LEAST_SHARE_ALONE = 0.25


@dataclass(frozen=True)
class Classification:
    scores: Floats
    term_scores: Floats
    proposed: Bools
    categories: Ints
    """Indexes into `CATEGORIES`."""
    sure_glue: Bools
    """Grammatical glue, such as 一定是, that is certain enough to be remembered between cycles."""


def classify_by_ranker(
    candidates: Candidates, predictions: Predictions, catchphrase: Floats, units: Units
) -> Classification:
    """Propose by the ranker's own probabilities, and by each candidate's score as a catchphrase."""
    word, terms = predictions.word, _is_term(candidates, predictions)
    evidence = word + predictions.term / 2
    words = evidence >= LEAST_WORD
    [doubtful] = (~words & (evidence >= _LEAST_TAIWANESE_WORD)).nonzero()
    words[doubtful] = [is_listed_as_taiwanese(candidates.keys[at]) for at in doubtful.tolist()]
    words &= ~terms
    share_sure = np.count_nonzero(catchphrase >= _SURE_CATCHPHRASE) / max(len(candidates), 1)
    phrases = (catchphrase >= np.interp(share_sure, _SHARES_SURE, _LEAST_CATCHPHRASE)) & ~words
    is_possible = (catchphrase >= np.maximum(_POSSIBLE_CATCHPHRASE, word)) & ~words & ~terms
    # A catchphrase is a complete expression, as a term is.
    term = np.maximum(predictions.term, catchphrase * (phrases | is_possible))
    # Nothing is proposed beside the word that it is part of. A term is made of words, such as
    # 带货 in 直播带货, so of its parts only the doubtful ones are withheld.
    whole = _best_whole(candidates, word * words)
    in_term = _best_whole(candidates, term * (terms | phrases)) > 0
    is_free = (whole == 0) & (~in_term | (word >= _LEAST_WORD_INSIDE_A_TERM))
    accepted = (words | terms | phrases) & is_free
    predictions, scores = replace(predictions, term=term), word * (1 - whole)
    return classify(candidates, predictions, units, scores, accepted, phrases | is_possible)


def classify(
    candidates: Candidates,
    predictions: Predictions,
    units: Units,
    scores: Floats,
    accepted: Bools,
    phrases: Bools | bool = False,
) -> Classification:
    """Give a method's result the model's categories, and withhold glue and Latin fragments."""
    word, term, chances = predictions.word, predictions.term, predictions.categories
    categories = np.where(chances.max(axis=1) < _LEAST_CATEGORY, _AMBIGUOUS, chances.argmax(axis=1))
    categories[_is_term(candidates, predictions)] = _TERM

    grammatical = np.isin(units.tags, FUNCTION_TAGS)
    grammatical |= (units.lengths == 1) & np.isin(units.first_codes, _LINKING_VERBS)
    starts, corpus = candidates.grams.positions[candidates.rows], candidates.corpus
    first = grammatical[corpus.units[starts]]
    last = grammatical[corpus.units[starts + candidates.sizes - 1]]
    glue = (first | last) & (candidates.sizes <= _GLUE_UNITS) & (word + term < _MOST_GLUE)
    glue &= np.logical_not(phrases)
    categories = np.select([glue, phrases], [_GLUE, _CATCHPHRASE], categories)
    sure = glue & first & last & (word + term < _MOST_SURE_GLUE)
    whole = ~are_pieces(candidates, units)
    scores, term = scores * whole, np.minimum(term, 1 - scores) * whole
    return Classification(scores, term, accepted & whole & ~glue, categories, sure)


def _is_term(candidates: Candidates, predictions: Predictions) -> Bools:
    word, term = predictions.word, predictions.term
    long = candidates.grams.lengths[candidates.rows] >= _TERM_CHARACTERS
    return long & (word + term >= _LEAST_EXPRESSION) & (word < _MOST_WORD_OF_A_TERM)


def _best_whole(candidates: Candidates, scores: Floats) -> Floats:
    """For a candidate that hardly occurs outside a longer one, the best score of any such."""
    grams, rows = candidates.grams, candidates.rows
    best = np.zeros(len(grams.sizes), np.float32)
    pieces = rows[scores > 0]
    counts, scores = grams.counts[pieces], scores[scores > 0]
    while len(pieces):
        longer = grams.sizes[pieces] > 1
        pieces = np.append(grams.prefixes[pieces[longer]], grams.suffixes[pieces[longer]])
        counts, scores = np.tile(counts[longer], 2), np.tile(scores[longer], 2)
        alone = grams.counts[pieces] - counts
        inside = (alone < grams.min_count) & (alone < _LEAST_SHARE_ALONE * grams.counts[pieces])
        pieces, counts, scores = pieces[inside], counts[inside], scores[inside]
        np.maximum.at(best, pieces, scores)
    return best[rows]

"""Counts and evidence for any string."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Path

from wordtide.corpus.search import find_whole_units
from wordtide_service.api.dependencies import AppContext
from wordtide_service.api.live import LiveWindow
from wordtide_service.word_report import WordReport, report_on

router = APIRouter(tags=["words"])
Text = Annotated[str, Path(min_length=1, max_length=100)]


@dataclass
class Counts:
    count: int
    left: dict[str, int]
    """Folded units, commonest first. The empty string is any boundary."""
    right: dict[str, int]


@router.get("/api/counts/{text:path}")
def counts(text: Text, context: AppContext) -> Counts:
    """How often the text occurs, as whole units, in the window's distinct sentences."""
    found = find_whole_units(context.shared(LiveWindow).corpus(), [text])
    return Counts(int(found.counts[0]), *found.neighbours(0))


@router.get("/api/words/{word:path}")
def word(word: Text, context: AppContext) -> WordReport:
    """Why any string was or was not proposed, with its evidence, examples and history."""
    return report_on(context, context.shared(LiveWindow).corpus(), word)

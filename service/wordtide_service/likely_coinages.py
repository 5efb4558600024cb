"""What can be said of new words before, or besides, those that are seen to spread."""

from wordtide.lexicon.review.likeliest import likeliest_first
from wordtide.lexicon.review.status import select_proposals
from wordtide.storage.cycles import CycleStore
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.words import Category, Language, Word
from wordtide_workers.context import Context

# The list ends where the odds are this poor, unless that would leave too few words to be of use.
LEAST_SCORE = 0.05
LEAST_WORDS = 10


def likely_coinages(
    context: Context,
    *,
    part: str = "",
    category: Category | None = None,
    language: Language | None = None,
) -> list[Word]:
    """The proposals that may be new, likeliest first.

    It leaves out the members of the `coinages` lane, their pieces, and phrases that hold them.
    """
    scored = context.store(CycleStore).scored().words.values()
    lexicon, report = context.store(LexiconStore).lexicon(), context.store(EmergingStore).report()
    in_lane = {item.key for item in report.items if item.lane == "coinages"}
    words = likeliest_first(
        word
        for word in select_proposals(
            lexicon, scored, part=part, category=category, language=language
        )
        if word.novelty != "established"
        and lexicon.category(word) != "name"
        and not any(key in word.key or word.key in key for key in in_lane)
    )
    return words[: max(sum((w.novelty_score or 0) >= LEAST_SCORE for w in words), LEAST_WORDS)]

"""The words that the last cycle proposed."""

from fastapi import APIRouter

from wordtide.text.folding import fold
from wordtide.words import Category, Word
from wordtide_service.api.dependencies import AppContext, Limit, Offset, Page
from wordtide_service.api.live import cycle_store

router = APIRouter(tags=["words"])


@router.get("/api/proposals")
def proposals(
    context: AppContext,
    limit: Limit = 100,
    offset: Offset = 0,
    q: str = "",
    category: Category | None = None,
) -> Page[Word]:
    """Best first. `q` matches part of a word, in either script."""
    part = fold(q.strip())
    words = [
        word
        for word in context.shared(cycle_store).scored().words.values()
        if word.proposed and part in word.key and category in (None, word.category)
    ]
    return Page(words[offset : offset + limit], len(words))

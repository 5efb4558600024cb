"""Given lanes and novelty, so that tests of the interfaces do not depend on the models."""

from tests.lexicon.support import store_scored, word
from tests.support.streams import FIRST
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lease import Lease
from wordtide.trends.report.emerging import EmergingWord, Report
from wordtide.words import extend

LIKELIEST = ["多巴胺", "天花板", "把日子过成慢镜头"]


def store_lanes(context, **lanes):
    """After 13 days of text, each lane holds these words, all confirmed on the last day."""
    novelty = dict.fromkeys(lanes.get("coinages", ()), "new")
    dates = dict.fromkeys(("entered", "confirmed", "first_seen"), FIRST)
    surge = {"span_days": 1, "recent_documents": 9, "expected_documents": 1, "growth": 9, "z": 5}
    use = {"sparkline": [0] * 29 + [9], "sources": [], "example": None, "known": False}
    items = [
        extend(
            word(text, novelty=novelty.get(text)), EmergingWord, lane=lane, **dates | surge | use
        )
        for lane, texts in lanes.items()
        for text in texts
    ]
    context.store(EmergingStore).publish(context.store(Lease), Report(FIRST, 13, items))


def store_proposals(context):
    """In an order unlike `LIKELIEST`, with a name and an established word that it lacks."""
    words = [
        word("冇得顶", language="yue", novelty="established", novelty_score=0.01),
        word("岚溪镇", category="name", novelty_score=0.5),
        word("天花板", novelty="new", novelty_score=0.7),
        word("多巴胺", novelty="new", novelty_score=0.9),
        word(
            "把日子过成慢镜头",
            category="catchphrase",
            score=0.01,
            term_score=0.93,
            novelty_score=0.3,
        ),
    ]
    store_scored(context, words)

"""What history and the `coinages` lane add to the explanation of a word's novelty."""

from wordtide.discovery.explain import Explanation
from wordtide.discovery.novelty.reasons import NoveltyReason
from wordtide.text.base import BaseDictionary
from wordtide.trends.detect.baseline import BaselineReader
from wordtide.trends.detect.past import LEAST_OLD_DOCUMENTS, Past
from wordtide.trends.history.history import History
from wordtide.trends.report.emerging import Report


def add_past(
    explanation: Explanation, history: History, report: Report, base: BaseDictionary
) -> None:
    """`history` need be complete for this word only."""
    key, reasons = explanation.key, explanation.novelty_reasons
    coinage = next((i for i in report.items if i.lane == "coinages" and i.key == key), None)
    past = Past.of(history, BaselineReader())
    documents = past.documents([key])
    # History has no counts of a string that was never a candidate.
    is_counted = (explanation.count and explanation.known) or key in history.tracked
    if (old := int(past.old(documents).sum())) >= LEAST_OLD_DOCUMENTS:
        reasons.append(NoveltyReason.of("used_before", old))
        explanation.novelty = explanation.novelty or "established"
    elif is_counted and (days := int(past.days_absent([key], documents, base)[0])):
        reasons.append(NoveltyReason.of("absent_before", days))
    if coinage:
        explanation.novelty, explanation.novelty_score = "new", coinage.novelty_score
        if coinage.known and coinage.growth >= 2:
            reasons.append(NoveltyReason.of("revived", coinage.growth))
        if days := sum(map(bool, coinage.sparkline)):
            reasons.append(NoveltyReason.of("spreading", days))

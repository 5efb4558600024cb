"""What must, and must not, emerge. These drive the same code as the daemon, without Redis."""

from collections import defaultdict

import pytest

from tests.trends.streams import EVERYDAY, FIRST, SPORTS, ZONE, steady, stories
from wordtide.counts.batch import gather_texts
from wordtide.replay.simulation import Simulation
from wordtide.settings import Settings
from wordtide.trends.days import day_of


@pytest.fixture
def emerging(base):
    """Each entry into either lane, as its day and word."""

    def run(documents, every=1, **settings):
        simulation, by_day = (
            Simulation(Settings(auto_publish=False, **settings), base),
            defaultdict(list),
        )
        for document in documents:
            day = day_of(document.published.timestamp(), ZONE)
            by_day[day + (FIRST.toordinal() - day) % every].append(document)
        return [
            ((event.date - FIRST).days, event.word)
            for day in sorted(by_day)
            for event in simulation.run_day(day, gather_texts(by_day[day], 2**33))
            if event.event.startswith("emerging")
        ]

    return run


def test_a_first_start_makes_nothing_emerge(emerging):
    assert emerging(steady(range(12))) == []


def test_a_new_feed_makes_nothing_emerge_but_hides_nothing(emerging):
    new_feed = steady(range(10, 20), 100, source="sport", words=SPORTS)
    documents = steady(range(20)) + new_feed + stories(12, 9, word="天花板")
    assert emerging(documents) == [(12, "天花板")]


def test_an_outage_of_one_feed_or_of_all_makes_nothing_emerge(emerging):
    sport = steady([*range(10), *range(25, 29)], 10, source="sport", words=SPORTS)
    assert emerging(steady([*range(8), 27, 28], 100) + sport) == []


def test_more_or_longer_documents_make_nothing_emerge(emerging):
    assert emerging(steady(range(10)) + stories(10, 400) + stories(11, 30, length=60)) == []


def test_copies_of_one_headline_are_not_a_surge(emerging):
    copies = [d for n in range(40) for d in stories(12, 1, word="天花板")]
    for number, copy in enumerate(copies):
        copy.text += f"第{number}条"
    assert "天花板" not in dict(emerging(steady(range(13)) + copies)).values()


def test_a_slow_rise_emerges_once(emerging):
    rise = steady(range(120, 150, 3), 1, word="天花板")
    ((day, word),) = emerging(steady(range(0, 153, 3), 20) + rise, every=3)
    assert (word, 129 <= day <= 141) == ("天花板", True)


def test_a_word_that_bursts_every_month_stops_emerging(emerging):
    bursts = steady(range(12, 200, 36), 9, word="天花板")
    assert emerging(steady([*range(6), *range(6, 200, 6)]) + bursts, every=6) == [(12, "天花板")]


def test_the_daily_allowance_takes_the_strongest_and_the_rest_wait(emerging):
    words = ["榴莲", "多巴胺", "天花板", "螺蛳", "盲盒", "露营", "飞盘", "烧烤", "淀粉", "滑雪"]
    surge = [d for n, word in enumerate(words) for d in stories(7, 8 + 2 * n, word=word)]
    events = emerging(steady(range(10), 150) + surge, emerging_per_day=1)
    assert len(events) <= 10
    assert 0 < sum(day == 7 for day, _ in events) <= 8 < len(events)
    assert not {word for _, word in events} & set(EVERYDAY)

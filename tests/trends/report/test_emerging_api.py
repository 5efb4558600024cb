import pytest

from tests.support.streams import iso, steady, stories


@pytest.fixture
def surging(live):
    """After 20 steady days: a known word, one that is cut in two, a Latin word and a place."""
    documents = steady(range(21)) + steady(range(21), source="weekly")
    documents += stories(17, 12, word="天花板") + stories(20, 3, word="天花板")
    documents += stories(20, 10, word="內卷", source="weekly")
    documents += stories(20, 9, word="Vibe") + stories(20, 9, word="淄博")
    live.cycle(17, [d for d in documents if d.published < stories(18, 1, hour=0)[0].published])
    live.cycle(20, documents)


def listed(api, **query):
    return {item["word"] for item in api.get("/api/emerging", params=query).json()["items"]}


def test_before_any_cycle_the_list_is_empty(api):
    page = api.get("/api/emerging").json()
    assert (page["items"], page["total"], page["as_of"]) == ([], 0, None)


def test_an_item_says_how_the_word_grew(api, surging):
    page = api.get("/api/emerging", params={"q": "内卷"}).json()
    (item,) = page["items"]
    assert (page["as_of"], page["days_of_history"]) == (iso(20), 21)
    assert (item["word"], item["key"], item["known"]) == ("內卷", "内卷", True)
    assert item["sparkline"] == [None] * 9 + [0] * 20 + [10]
    assert (item["first_seen"], item["entered"]) == (iso(20), iso(20))
    assert (item["count"], item["documents"], item["recent_documents"]) == (10, 10, 10)
    assert item["growth"] > 10
    assert item["sources"] == [{"name": "weekly", "documents": 10}]
    assert item["example"]["match"] == "內卷"


def test_lanes_and_filters(api, surging):
    assert listed(api) == {"天花板", "內卷", "Vibe"}
    assert listed(api, lane="names") == listed(api, category="name") == {"淄博"}
    assert len(listed(api, lane="all")) == 4
    assert listed(api, source="weekly") == listed(api, q="內") == {"內卷"}
    assert listed(api, language="en") == {"Vibe"}
    assert listed(api, period="2d") == {"內卷", "Vibe"}
    assert listed(api, limit=1) | listed(api, offset=1) == listed(api)
    assert api.get("/api/emerging", params={"limit": 1}).json()["total"] == 3
    assert "period" in api.get("/api/emerging", params={"period": "soon"}).json()["detail"]


def test_a_word_has_the_language_that_its_sentences_gave_it(api, live):
    cantonese = ("佢", "喺", "嘅", "咗", "唔", "朋友", "今日", "一齊", "返", "好", "多", "人")
    live.cycle(20, steady(range(21)) + stories(20, 12, word="飛髮佬", words=cantonese))
    assert listed(api, language="yue", lane="all") == {"飛髮佬"}
    assert api.get("/api/words/飛髮佬").json()["language"] == "yue"


def test_a_bulk_load_shows_what_surged_last_week(api, live):
    live.cycle(20, steady(range(21)) + stories(15, 12, word="天花板"))
    live.cycle(20, stories(20, 5, hour=22))
    assert "天花板" in listed(api)


def test_decisions_show_at_once(api, surging):
    api.put("/api/words/天花板/decision", json={"decision": "reject"}).raise_for_status()
    api.put("/api/words/Vibe/decision", json={"category": "name"}).raise_for_status()
    assert listed(api) == {"內卷"}
    assert listed(api, status="rejected") == {"天花板"}
    assert listed(api, lane="names") == {"淄博", "Vibe"}

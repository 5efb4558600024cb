"""The `coinages` lane, and novelty, in the API and the commands."""

import csv
import io
import json
import re
from importlib.resources import files

import click
import feedparser
import pytest

from tests.lexicon.support import put, store_scored, word
from tests.support.coinages import LIKELIEST, store_lanes, store_proposals
from tests.support.streams import FIRST, stories
from wordtide.pipeline.replay import Event
from wordtide_service.cli.replay import _as_table


@pytest.fixture
def lanes(context):
    store_lanes(context, words=["天花板", "冰雹"], coinages=["天花板", "慢闪店"], names=["淄博"])


def listed(api, path="emerging", **query):
    return [item["word"] for item in api.get(f"/api/{path}", params=query).json()["items"]]


def test_every_list_has_the_lane_and_keeps_words_as_its_default(lanes, api, cli):
    for lane, expected in {
        None: ["天花板", "冰雹"],
        "coinages": ["天花板", "慢闪店"],
        "all": ["天花板", "冰雹", "慢闪店", "淄博"],
    }.items():
        query = {"lane": lane} if lane else {}
        lines = cli("emerging", "--format=jsonl", *[f"--lane={lane}"] * bool(lane)).stdout
        feed = feedparser.parse(api.get("/emerging.atom", params=query).content)
        assert listed(api, **query) == expected
        assert [json.loads(line)["word"] for line in lines.splitlines()] == expected
        assert [entry.title for entry in feed.entries] == expected
        assert ("coinages" in feed.feed.title) == (lane == "coinages")
    assert listed(api, novelty="new") == ["天花板"]
    rows = cli("emerging", "--lane=all").stdout.splitlines()[1:]
    assert [row.split()[-1] for row in rows] == ["words", "words", "coinages", "names"]
    assert "It has 13, so older words" in cli("emerging", "--lane=coinages").stderr
    metrics = api.get("/metrics/emerging").text
    assert all(f'lane="{lane}",word="天花板"' in metrics for lane in ("words", "coinages"))


def test_a_known_word_in_the_lane_is_explained_as_new(lanes, api):
    found = api.get("/api/words/天花板").json()
    assert (found["known"], found["novelty"]) == (True, "new")
    assert "spreading" in [reason["kind"] for reason in found["novelty_reasons"]]


def test_a_feed_keeps_the_id_that_its_subscribers_have(api):
    feed = feedparser.parse(api.get("/emerging.atom").content).feed
    assert feed.id == "urn:uuid:a9e28f8d-a8e4-5277-ad16-41c1622fe7b0"


def test_only_rejecting_a_coinage_or_calling_it_a_name_takes_it_out(lanes, api):
    put(api, "慢闪店", category="catchphrase")
    assert listed(api, lane="coinages", category="catchphrase") == ["慢闪店"]
    assert "慢闪店" not in listed(api)
    put(api, "天花板", category="name")
    assert listed(api, lane="coinages") == ["慢闪店"]
    assert listed(api, lane="names") == ["天花板", "淄博"]
    put(api, "慢闪店", "reject")
    assert listed(api, lane="coinages") == []


def test_new_proposals_are_listed_likeliest_first(context, api, cli):
    store_proposals(context)
    assert listed(api, "proposals", novelty="new") == ["多巴胺", "天花板"]
    assert listed(api, "proposals", novelty="established", language="yue") == ["冇得顶"]
    assert listed(api, "proposals", category="catchphrase") == LIKELIEST[-1:]
    header, first, _ = cli("proposals", "--novelty", "new").stdout.splitlines()
    assert dict(zip(header.split(), first.split(), strict=False))["novelty_score"] == "0.90"


def test_new_csv_columns_follow_those_of_the_first_release(context, cli):
    store_proposals(context)
    text = cli("proposals", "--format=csv").stdout.lstrip("\ufeff")
    assert ",full_form,contexts,sources,days,status,held,reason," in text
    assert next(csv.DictReader(io.StringIO(text)))["novelty"] == "established"


def test_the_first_day_gives_the_likeliest_new_words_and_says_what_is_unknown(live, api, cli):
    live.cycle(0, stories(0, 9, word="多巴胺"))
    store_proposals(live.context)
    assert listed(api, "likely-coinages") == LIKELIEST
    assert api.get("/api/likely-coinages").json()["items"][0]["example"]["match"] == "多巴胺"
    for options in ([], ["--lane=coinages"]):
        result = cli("emerging", *options)
        assert "Trends need 6 days of text, and there is 1." in result.stderr
        assert [line.split()[0] for line in result.stderr.splitlines()[-3:]] == LIKELIEST
        assert not result.stdout


def test_the_likeliest_leave_out_the_lane_and_what_people_ruled_out(lanes, context, api):
    store_proposals(context)
    put(api, "多巴胺", "reject")
    assert listed(api, "likely-coinages") == LIKELIEST[-1:]
    put(api, LIKELIEST[-1], category="name")
    assert listed(api, "likely-coinages") == []
    store_scored(context, [word(text, novelty_score=0.9) for text in ("慢闪", "逛慢闪店")])
    assert listed(api, "likely-coinages") == []


def test_the_likeliest_end_where_the_odds_are_poor_but_never_before_ten(context, api):
    for likely, expected in ((0, 10), (12, 12)):
        store_scored(context, [word(f"词{n}", novelty_score=0.2 * (n < likely)) for n in range(20)])
        assert len(listed(api, "likely-coinages")) == expected


def test_an_empty_lane_is_called_normal(context, cli):
    store_lanes(context, words=["冰雹"])
    store_proposals(context)
    message = cli("emerging", "--lane=coinages").stderr
    assert "only a few a week" in message
    assert "多巴胺" in message


def test_discover_and_explain_tell_what_is_new_with_no_history(cli):
    sample = files("wordtide_service.demo") / "sample"
    text = cli("discover", sample, "--novelty=new", "--format=csv").stdout.lstrip("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text)))
    scores = [float(row["novelty_score"]) for row in rows]
    assert {row["novelty"] for row in rows} == {"new"}
    assert scores == sorted(scores, reverse=True)
    explained = cli("explain", rows[0]["word"], sample).stdout
    assert "Novelty    new; " in explained
    assert re.search(r"(?m)^  [+-] [A-Z0-9].*\.$", explained)


def test_a_coinage_stands_out_in_the_table_of_a_replay():
    events = [Event(FIRST, "proposed", "冰雹"), Event(FIRST, "coinage", "慢闪店")]
    coinage, proposed = _as_table(events).splitlines()
    assert (
        click.unstyle(coinage).split() == [str(FIRST), "coinage", "慢闪店", "★"] != coinage.split()
    )
    assert proposed.split() == [str(FIRST), "proposed", "冰雹"]

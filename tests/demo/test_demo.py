from datetime import UTC, datetime, timedelta
from io import BytesIO

import feedparser
import httpx
import pytest

from tests.support.processes import Daemon, wait_for
from wordtide.settings import FeedSettings, Settings
from wordtide.text.folding import fold
from wordtide_service.demo import demo_settings
from wordtide_service.demo.site import SOURCES, read_posts

NOW = datetime.now(UTC)
POSTS = [post for source in SOURCES for post in read_posts(source, NOW)]


def test_the_sample_is_a_fortnight_of_distinct_text():
    assert sum(map(len, {text for post in POSTS for text in (post.title, post.text)})) > 25_000
    assert {(NOW - post.published).days for post in POSTS} == set(range(14))


def test_the_sample_holds_no_word_that_the_product_is_measured_on(shared):
    text = fold("\n".join(post.title + "\n" + post.text for post in POSTS))
    for name in ("words/buzzwords.tsv", "words/taiwanese_in_news.txt", "slang/words.txt"):
        lines = (shared / "data" / name).read_text().splitlines()
        assert [line for line in lines if fold(line.split("\t")[0]) in text] == []


def test_the_feeds_are_well_formed_and_link_to_their_posts():
    with demo_settings(Settings()) as demo, httpx.Client(trust_env=False) as http:
        feeds = [feedparser.parse(BytesIO(http.get(feed.url).content)) for feed in demo.feeds]
        assert {feed.version for feed in feeds} == {"rss20", "atom10"}
        for feed in feeds:
            assert not feed.bozo
            newest = feed.entries[0]
            dated = newest.get("published_parsed") or newest.updated_parsed
            assert NOW - datetime(*dated[:6], tzinfo=UTC) < timedelta(hours=12)
            assert newest.title in http.get(newest.link).text
        assert http.get(demo.feeds[0].url + "x").status_code == 404


def test_the_demo_touches_nothing_of_the_users_and_leaves_nothing_behind(tmp_path):
    own = Settings(
        data_dir=tmp_path,
        export_dir=tmp_path,
        redis_url=f"unix://{tmp_path}/redis.sock",
        feeds=(FeedSettings("http://127.0.0.1/mine.xml"),),
        port=1234,
    )
    with demo_settings(own) as demo:
        assert (demo.redis_url, demo.export_dir, demo.port) == ("", None, 1234)
        assert [feed.name for feed in demo.feeds] == [source.name for source in SOURCES]
        assert demo.data_dir != tmp_path
        assert demo.data_dir.is_dir()
    assert not demo.data_dir.exists()
    with pytest.raises(httpx.ConnectError):
        httpx.get(demo.feeds[0].url, trust_env=False)


def test_the_demo_proposes_and_reports_words_through_the_real_workers(tmp_path):
    def words(path):
        return {fold(item["word"]) for item in daemon.http.get(path).json()["items"]}

    with Daemon(tmp_path, "--demo") as daemon:
        daemon.settle(len(POSTS))
        assert len(words("/api/proposals")) >= 25
        wait_for(lambda: "留白假" in words("/api/emerging"), 20)
        assert words("/api/emerging?lane=coinages")
        assert words("/api/likely-coinages")
    assert not (tmp_path / "data").exists()

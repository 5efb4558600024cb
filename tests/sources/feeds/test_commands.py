import json
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.sources.site import item, page, rss
from wordtide.settings import Settings, read_settings
from wordtide.sources.http.addresses import checked_feeds
from wordtide_workers.poll import poll_feeds

OPML = """<?xml version="1.0" encoding="big5"?><opml version="1.0"><head><title/></head><body>
<outline text="新聞"><outline text="甲報" xmlUrl="http://a.test/rss?a=1&b=2&copy=3"/>
<outline text="甲報" xmlUrl="http://b.test/rss"/><outline text="壞" xmlUrl="javascript:x"/>
</outline></body></opml>"""


def test_add_list_and_remove(cli, context, site):
    url = site.serve("/f", rss(item("一")))
    assert (
        cli("feeds", "add", url, "--name", "本地", "--header", "X-Key: 1").output == "Added 本地\n"
    )
    assert "already polled" in cli("feeds", "add", url).output
    assert "expected a duration" in cli("feeds", "add", url, "--interval", "soon").output
    cli("feeds", "add", f"{site.url}/gone")
    context.clock.now = 4e9
    poll_feeds()
    _, gone, local = cli("feeds", "list").output.splitlines()
    assert "HTTP 404" in gone
    assert local.split()[:4] == ["本地", "ok", "1", "1"]
    assert site.asked("/f")[0]["X-Key"] == "1"
    assert cli("feeds", "remove", url).output == "Removed 本地\n"
    assert cli("feeds", "remove", "本地").exit_code == 1


def test_opml_in_and_out(cli, context):
    Path("in.opml").write_bytes(OPML.encode("big5"))
    assert "Added 2 of 3" in cli("feeds", "import", "in.opml").output
    assert "Added 0 of 3" in cli("feeds", "import", "in.opml").output
    exported = cli("feeds", "export").output
    assert 'text="甲報" xmlUrl="http://a.test/rss?a=1&amp;b=2&amp;copy=3"' in exported
    context.database.redis.flushall()
    cli("feeds", "import", "-", input=exported)
    assert cli("feeds", "export").output == exported
    assert "not an OPML file" in cli("feeds", "import", "-", input=rss()).output


def test_the_api_adds_lists_and_removes(api):
    added = api.post("/api/feeds", json={"url": "http://a.test/中文/rss", "interval": "5m"})
    assert (added.status_code, added.json()["interval_seconds"]) == (201, 300)
    assert api.get("/api/feeds").json() == {"items": [added.json()], "total": 1}
    path = f"/api/feeds/{quote(added.json()['name'], safe='')}"
    assert [api.delete(path).status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    "change",
    [
        {"url": "file:///feed.xml"},
        {"url": "http://a.test/\ud800"},
        {"name": "\ud800"},
        {"timezone": "\ud800"},
        {"encoding": "\ud800"},
        {"encoding": "undefined"},
        {"interval": "\ud800"},
        {"interval": -1},
        {"fulltext": True},
    ],
)
def test_the_api_refuses_a_bad_feed(api, change):
    body = json.dumps({"url": "http://a.test/"} | change)
    answer = api.post("/api/feeds", content=body, headers={"content-type": "application/json"})
    assert answer.status_code in (400, 422)
    assert api.get("/api/feeds").json()["total"] == 0


def test_preview_of_a_file_and_of_an_address(cli, site):
    site.serve("/a", page("这是比摘要更长的全文。"))
    feed = rss(item("题", "摘要", "/a", "<pubDate>2024年5月1日 08:00</pubDate>"))
    Path("saved.xml").write_text(feed)
    assert json.loads(cli("preview", "saved.xml").stdout) == {
        "id": "/a",
        "source": "saved.xml",
        "published": "2024-05-01T08:00:00+08:00",
        "title": "题",
        "text": "摘要",
    }
    shown = cli("preview", site.serve("/f", feed), "--full-text", "--timezone", "Asia/Tokyo")
    assert json.loads(shown.stdout)["text"] == "这是比摘要更长的全文。"
    assert json.loads(shown.stdout)["published"].endswith("+09:00")
    refused = cli("preview", f"{site.url}/a")
    assert (refused.exit_code, "not a feed" in refused.stderr) == (1, True)


def test_init_writes_valid_defaults_and_never_overwrites_silently(cli):
    assert cli("init").exit_code == 0
    assert len(checked_feeds(read_settings(environ={}).settings.feeds)) == 25
    assert "exists already" in cli("init", "--no-feeds").stderr
    assert read_settings(environ={}).settings.feeds
    cli("init", "--no-feeds", "--force")
    assert read_settings(environ={}).settings == Settings()

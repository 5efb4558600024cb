import pytest
from msgspec.structs import replace

from tests.support.corpora import NEW_WORDS, documents, records
from tests.support.redis_server import redis_server
from wordtide.errors import StorageError
from wordtide.storage.connection import connect
from wordtide_workers.ingest import drain_inbox
from wordtide_workers.score import score_window


def test_an_empty_system_gives_empty_results(api):
    score_window()
    assert api.get("/api/proposals").json() == {"items": [], "total": 0}
    assert api.get("/api/counts/澜汐").json() == {"count": 0, "left": {}, "right": {}}
    assert api.get("/api/words/澜汐").json()["count"] == 0
    assert api.post("/api/documents", content=b"").json() == {"accepted": 0}


def test_counts_cover_both_scripts_and_leave_out_repeats(api):
    texts = ["我们喝澜汐茶。", "我們買瀾汐茶了", "澜汐茶", "转发。我们喝澜汐茶！"]
    api.post("/api/documents", json=[{"text": text} for text in texts])
    assert api.get("/api/status").json()["queued"] == 4
    drain_inbox()
    assert api.get("/api/counts/瀾汐茶").json() == {
        "count": 3,
        "left": {"": 1, "买": 1, "喝": 1},
        "right": {"": 2, "了": 1},
    }


def test_a_slash_in_a_string_is_not_a_missing_route(api):
    assert api.get("/api/counts/A%2FB").json()["count"] == 0


@pytest.mark.parametrize("headers", [{}, {"content-type": "application/x-www-form-urlencoded"}])
def test_json_is_read_whatever_its_label(api, headers):
    body = '{"decision": "accept"}'
    response = api.put("/api/words/澜汐茶/decision", content=body, headers=headers)
    assert response.json()["status"] == "published"


def test_a_bad_line_stores_none_of_the_request(api):
    response = api.post("/api/documents", content='{"text": "好"}\n{"text": \n')
    assert response.status_code == 400
    assert "line 2" in response.json()["detail"]
    assert api.get("/api/status").json()["queued"] == 0


def test_a_full_queue_answers_429(api, context):
    context.settings = replace(context.settings, max_queued_characters=10)
    api.post("/api/documents", json=[{"text": "第一篇文章的内容"}])
    response = api.post("/api/documents", json=[{"text": "第二篇文章的内容"}])
    assert (response.status_code, response.headers["retry-after"]) == (429, "5")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (NEW_WORDS[0], "Proposed"),
        (NEW_WORDS[0][:2], f"a piece of {NEW_WORDS[0]}"),
        ("電腦", "already lists it"),
        ("澜，汐", "punctuation"),
        ("鸮汐", "never occurs"),
        ("罕觏", "below the minimum of 5"),
    ],
)
def test_any_string_is_explained(api, cli, context, text, reason):
    api.post("/api/documents", json=[*records(documents(150, context.clock())), {"text": "罕觏"}])
    drain_inbox()
    score_window()
    assert reason in api.get(f"/api/words/{text}").json()["reason"]
    assert reason in cli("explain", text).stdout


def test_a_newer_format_is_refused_untouched(context):
    redis = context.database.redis
    redis.set("wordtide:format", 3)
    before = {key: redis.dump(key) for key in redis.scan_iter()}
    with pytest.raises(StorageError, match="holds format 3"):
        connect(context.settings)
    assert {key: redis.dump(key) for key in redis.scan_iter()} == before


def test_a_redis_that_evicts_is_refused(settings):
    options = ("--maxmemory", "50mb", "--maxmemory-policy", "allkeys-lru")
    with redis_server(*options) as url, pytest.raises(StorageError, match="noeviction"):
        connect(replace(settings, redis_url=url))

"""Requests past a limit, or awkward within one, sent to a server whose memory is capped."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.processes import wait_for
from wordtide.documents import MAX_DOCUMENT_CHARACTERS
from wordtide_service.api import bodies
from wordtide_workers.ingest import open_inbox

MIB = 2**20
JSON = {"content-type": "application/json"}
HEADROOM_BYTES = 600 * MIB


@pytest.fixture
def capped(server):
    if not hasattr(psutil, "RLIMIT_DATA"):
        pytest.skip("capping another process's memory needs Linux")
    process = psutil.Process(server.pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + HEADROOM_BYTES,) * 2)
    return server.http


def refusals():
    """Path, body, status and a word of the reason."""
    documents, long_text = "/api/documents", b"a" * (MAX_DOCUMENT_CHARACTERS + 1)
    yield documents, b" " * (64 * MIB + 1), 413, "64 MiB"
    yield documents, (b" " * MIB for _ in range(200)), 413, "64 MiB"
    yield documents, b"[" + b"{}," * 20_000_000, 413, "values"
    yield documents, b'{"text": "' + long_text + b'"}', 400, "10,000,000 characters"
    yield documents, b"a" * 30 * MIB, 400, "line"
    yield documents, b"[" * 100_000, 400, "nested"
    yield documents, b"[" + b"1" * MIB + b"]", 400, "number"
    yield documents, b"\xff\xfe", 400, "UTF-8"
    for path in ("/api/decisions", "/api/feeds", "/api/segment", "/api/versions/0/rollback"):
        yield path, b" " * (16 * MIB + 1), 413, "16 MiB"
        yield path, b"{" + b"".join(b'"%d":0,' % n for n in range(300_000)), 413, "values"
        yield path, b"[" * 100_000, 400, "body"
        yield path, rb'{"\ud83d": 1}', 422, ""
    yield "/api/decisions", b'{"words": [' + b'"a",' * 200_000 + b'"a"]}', 422, "200000"


def test_each_limit_is_named_and_nothing_is_stored(capped):
    for path, body, status, words in refusals():
        response = capped.post(path, content=body, headers=JSON)
        print(f"{response.elapsed.total_seconds():.2f} s", path, response.text[:120])
        assert response.status_code == status
        assert words in response.json()["detail"]
    assert capped.get("/api/proposals", params={"limit": 100_001}).status_code == 422
    assert capped.get("/api/counts/" + "哈" * 101).status_code == 422
    assert capped.get("/api/status").json()["queued"] == 0


def test_a_huge_source_or_link_cannot_slip_past_the_cap_on_text(api, context):
    noise = random.Random(1).randbytes(MIB).hex()
    assert api.post(
        "/api/documents", json=[{"text": "好", "source": noise, "url": noise}]
    ).is_success
    (parcel,) = open_inbox(context).claim()
    assert (parcel.texts.source_names, parcel.texts.urls) == ([noise[:300]], [""])


def test_half_an_emoji_in_any_field_is_no_server_error(server):
    half = r'"鸮\ud83d"'
    for path, fields in {
        "/api/decisions": f'"decision": "accept", "words": [{half}]',
        "/api/decisions?": f'"decision": "accept", "words": ["鸮"], "by": {half}, "reason": {half}',
        "/api/versions/0/rollback": f'"reason": {half}',
        "/api/segment": f'"text": {half}',
        "/api/documents": f'"text": {half}, "source": {half}, "url": {half}, "published": {half}',
        "/api/feeds": f'"url": {half}',
        "/api/feeds?": f'"url": "http://127.0.0.1:1/", "name": {half}',
        "/api/feeds?a": f'"url": "http://127.0.0.1:1/", "interval": {half}',
        "/api/feeds?b": f'"url": "http://127.0.0.1:1/", "headers": {{{half}: {half}}}',
        "/api/feeds?c": f'"url": "http://127.0.0.1:1/", "timezone": {half}, "encoding": {half}',
    }.items():
        response = server.http.post(path, content=f"{{{fields}}}", headers=JSON)
        assert response.status_code < 500, fields


def test_many_large_requests_at_once_take_turns(capped):
    body = b"\xff" * 60 * MIB
    with ThreadPoolExecutor(12) as clients:
        responses = clients.map(lambda _: capped.post("/api/documents", content=body), range(12))
        assert {response.status_code for response in responses} <= {400, 429}


def test_clients_that_leave_halfway_give_their_turns_back(server):
    head = b"POST /api/documents HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n"
    for _ in range(bodies.LARGE_AT_ONCE + 1):
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.sendall(head + b" " * 2 * MIB)
    assert wait_for(lambda: server.http.post("/api/documents", content=b" " * 2 * MIB)).is_success

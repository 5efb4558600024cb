"""The token, Origin and Host rules, on every route that the OpenAPI document says can write."""

import re

import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace

from wordtide_service.api.app import create_app

TOKEN = "correct-horse"


@pytest.fixture
def writes(api):
    paths = api.get("/openapi.json").json()["paths"]
    found = [
        (method, re.sub(r"{.*?}", "1", path))
        for path, methods in paths.items()
        for method in methods
        if method not in ("get", "head")
    ]
    assert {method for method, _ in found} >= {"post", "put", "delete"}
    return found


def statuses(client, writes, **headers):
    return {client.request(*write, headers=headers, json={}).status_code for write in writes}


def test_with_a_token_every_write_needs_it_and_no_read_shows_it(context, writes):
    context.settings = replace(context.settings, token=TOKEN)
    client = TestClient(create_app(context), base_url="http://wordtide.example")
    assert statuses(client, writes) == {401}
    for wrong in ("Bearer", "Bearer correct", f"Bearer {TOKEN}s", f"Basic {TOKEN}", TOKEN, b"\xff"):
        assert statuses(client, writes, authorization=wrong) == {401}
    assert not statuses(client, writes, authorization=f"Bearer {TOKEN}") & {401, 403}
    for path in ("/", "/api/status", "/metrics", "/openapi.json"):
        assert TOKEN not in client.get(path).raise_for_status().text


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "http://127.0.0.1.other.example"},
        {"host": "other.example"},
        {"host": "other.example", "origin": "http://other.example"},
        {"host": "localhost.other.example"},
        {"host": "["},
    ],
    ids=str,
)
def test_without_a_token_another_site_is_refused(api, writes, headers):
    assert statuses(api, [*writes, ("get", "/api/proposals")], **headers) == {403}


@pytest.mark.parametrize("host", ["127.0.0.1:8750", "localhost:8750", "[::1]:8750"])
def test_without_a_token_our_own_page_and_programs_may_write(api, writes, host):
    assert 403 not in statuses(api, writes, host=host)
    assert 403 not in statuses(api, writes, host=host, origin=f"http://{host}")

"""What can be checked of the dashboard without a browser."""

import re
from typing import get_args

import pytest

from wordtide.discovery.novelty.reasons import ReasonKind
from wordtide.lexicon.records import Action, Hold
from wordtide.words import Category, Language, Novelty
from wordtide_service.dashboard import STATIC

STRING = r'"([^"]*)"'
SCRIPTS = "\n".join(p.read_text() for p in STATIC.rglob("*.js") if p.name != "messages.js")
MESSAGES = re.findall(
    rf"(?:{STRING}|(\w+)):\s*\[\s*{STRING},\s*{STRING},?\s*\]",
    (STATIC / "lib" / "messages.js").read_text(),
)


def test_every_message_is_translated_with_its_placeholders_and_none_is_left_over():
    translations = {quoted or bare: chinese for quoted, bare, *chinese in MESSAGES}
    assert set(re.findall(rf"\bt\(\s*{STRING}", SCRIPTS)) == set(translations)
    for english, chinese in translations.items():
        names = [set(re.findall(r"\{(\w+)\}", text)) for text in (english, *chinese)]
        assert names[0] == names[1] == names[2], english


@pytest.mark.parametrize(
    ("table", "codes"),
    [
        ("CATEGORIES", Category),
        ("LANGUAGES", Language),
        ("NOVELTIES", Novelty),
        ("REASONS", ReasonKind),
        ("ACTIONS", Action),
        ("HOLDS", Hold),
    ],
)
def test_every_code_of_the_api_has_a_label(table, codes):
    labels = re.search(rf"const {table} = {{(.*?)}};", SCRIPTS, re.DOTALL)[1]
    assert set(re.findall(r"(\w+): t\(", labels)) == set(get_args(codes))


def test_no_script_turns_text_into_markup():
    assert not re.findall(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", SCRIPTS)


def test_files_are_revalidated_and_only_the_dashboards_own_are_served(api):
    response = api.get("/static/app.js")
    assert response.headers["cache-control"] == "no-cache"
    again = api.get("/static/app.js", headers={"If-None-Match": response.headers["etag"]})
    assert again.status_code == 304
    assert api.get("/static/%2e%2e/__init__.py").status_code == 404

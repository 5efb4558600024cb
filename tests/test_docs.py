"""The manual's examples run, and it names everything that the product has."""

import json
import re
import shlex
import subprocess
import sys
import time
from dataclasses import fields
from pathlib import Path

import click
import pytest

from tests.support.corpora import documents, records
from tests.support.processes import Daemon
from wordtide.settings import Settings, read_settings
from wordtide.words import Word
from wordtide_service.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}


def page(name):
    return PAGES[ROOT / "docs" / f"{name}.md"]


def blocks(language, texts=None):
    texts = texts or PAGES.values()
    return [
        block for text in texts for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
    ]


def test_shell_and_python_examples_run_against_a_daemon(tmp_path):
    posts = documents(200, time.time())
    lines = (json.dumps(record, ensure_ascii=False) for record in records(posts))
    (tmp_path / "posts.jsonl").write_text("\n".join(lines))
    (tmp_path / "posts.txt").write_text("\n".join(post.text for post in posts))
    scripts = [["bash", "-ec", code] for code in blocks("sh", [page("commands"), page("api")])]
    scripts += [[sys.executable, "-c", code] for code in blocks("python")]
    with Daemon(tmp_path) as daemon:
        daemon.environment["PATH"] = f"{Path(sys.executable).parent}:{daemon.environment['PATH']}"
        for *program, code in scripts:
            result = subprocess.run(
                [*program, code.replace("http://127.0.0.1:8750", daemon.url)],
                cwd=tmp_path,
                env=daemon.environment,
                capture_output=True,
                text=True,
                check=False,
            )
            assert result.returncode == 0, code + result.stderr


def test_every_other_command_line_uses_real_commands_and_options():
    lines = re.findall(r"(?m)^(?: {4}|\$ )?wordtide (.*)", "\n".join(PAGES.values()))
    assert lines
    for line in lines:
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words:
            command = command.get_command(click.Context(command), words.pop(0))
        assert command, line
        options = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= options, line


@pytest.mark.parametrize("example", blocks("toml"))
def test_configuration_examples_load(example, tmp_path):
    (tmp_path / "example.toml").write_text(example)
    assert read_settings(tmp_path / "example.toml", environ={}).settings != Settings()


def test_every_setting_command_field_and_route_is_named(api):
    routes = api.get("/openapi.json").json()["paths"]
    for name, expected in (
        ("configuration", [f"`{setting}`" for setting in Settings.__struct_fields__]),
        ("commands", [f"`{command}" for command in main.list_commands(click.Context(main))]),
        ("api", [*(f"`{field.name}`" for field in fields(Word)), *(f"{r}`" for r in routes)]),
    ):
        assert [text for text in expected if text not in page(name)] == []


def test_links_between_pages_lead_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), f"{path.name}: {file}"
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
            anchors = [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings
            ]
            assert not anchor or anchor in anchors, f"{path.name}: {file}#{anchor}"

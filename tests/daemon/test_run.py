"""`wordtide run` and its parts, as real processes."""

import json
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from dataclasses import asdict

import httpx
import jieba
import psutil
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

import wordtide
from tests.support.corpora import NEW_WORDS, documents, records
from tests.support.processes import PROGRAM, Daemon, environment, free_port, wait_for
from tests.support.redis_server import redis_server

SOME = documents(200, time.time())


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    # The name makes the socket's path longer than the kernel allows.
    with Daemon(tmp_path_factory.mktemp("資料 folder " + "x" * 80)) as daemon:
        assert daemon.post(records(SOME)).json() == {"accepted": 200}
        daemon.settle(200)
        yield daemon


def assert_one_line_error(result, words):
    assert result.returncode != 0
    assert words in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_posted_documents_become_the_proposals_of_discover(daemon):
    items = daemon.http.get("/api/proposals", params={"limit": 1000}).json()["items"]
    expected = json.loads(json.dumps([asdict(word) for word in wordtide.discover(SOME)]))
    assert [{name: item[name] for name in expected[0]} for item in items] == expected
    assert NEW_WORDS[0] in daemon.command("proposals").stdout


def test_the_served_dictionary_loads_into_jieba(daemon, tmp_path):
    daemon.http.put(f"/api/words/{NEW_WORDS[0]}/decision", json={"decision": "accept"})
    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = str(tmp_path)
    tokenizer.load_userdict(daemon.http.get("/dictionary/jieba").text.splitlines())
    assert NEW_WORDS[0] in tokenizer.lcut(f"我想买{NEW_WORDS[0]}喝", HMM=False)


def test_metrics_include_what_workers_did(daemon):
    families = text_string_to_metric_families(daemon.http.get("/metrics").text)
    values = {sample.name: sample.value for family in families for sample in family.samples}
    assert values["wordtide_documents_total"] == values["wordtide_window_documents"] == 200
    assert values["wordtide_characters_total"] == sum(len(d.content) for d in SOME)
    assert values["wordtide_cycle_duration_seconds_count"] >= 1
    assert values["wordtide_proposals"] > 0


def test_ingest_reports_duplicates_and_old_documents(daemon):
    file = daemon.folder / "again.jsonl"
    old = {"text": "很久以前的新闻", "published": "2001-01-01"}
    file.write_text("".join(json.dumps(record) + "\n" for record in [*records(SOME[:3]), old]))
    result = daemon.command("ingest", file)
    assert result.stdout == "0 documents counted, 3 duplicates, 1 older than the window\n"
    assert "200 documents" in daemon.command("status").stdout


def test_a_second_daemon_on_the_folder_is_refused(daemon):
    assert_one_line_error(daemon.command("run", "--port", free_port()), "already running")


def test_a_busy_port_is_one_line(daemon, tmp_path):
    assert_one_line_error(daemon.command("run", "--data-dir", tmp_path), "already in use")


@pytest.mark.parametrize("command", ["run", "serve", "worker", "scheduler", "status"])
def test_an_unreachable_redis_is_one_line_without_its_password(tmp_path, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"redis://:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        result = Daemon(tmp_path, redis_url=url).command(command)
    assert_one_line_error(result, "cannot use Redis at 127.0.0.1")
    assert "hunter2" not in result.stderr


def test_a_mistyped_data_folder_does_not_export_an_empty_dictionary(tmp_path):
    assert_one_line_error(Daemon(tmp_path).command("export", "--format", "ik"), "not running")
    assert not (tmp_path / "data").exists()


def test_other_machines_need_a_token(tmp_path):
    assert_one_line_error(Daemon(tmp_path).command("run", "--host", "0.0.0.0"), "WORDTIDE_TOKEN")


def test_without_any_redis_it_says_how_to_install_one(tmp_path):
    daemon = Daemon(tmp_path)
    daemon.environment["PATH"] = str(tmp_path)
    assert_one_line_error(daemon.command("run"), "install redis")


def test_a_signal_stops_every_process_and_the_data_stays(tmp_path):
    with Daemon(tmp_path) as daemon:
        daemon.post(records(SOME))
        children = psutil.Process(daemon.process.pid).children(recursive=True)
        daemon.process.send_signal(signal.SIGINT)
        assert daemon.process.wait(20) == 0
        assert not [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
        assert_one_line_error(daemon.command("status"), "not running")
        daemon.start()
        daemon.settle(200)
    assert "Traceback" not in daemon.log.read_text()


def test_the_parts_run_apart_over_tcp_under_our_key_prefix(tmp_path):
    redis_port, port = free_port(), free_port()
    shared = environment(redis_url=f"redis://127.0.0.1:{redis_port}", port=port)
    with ExitStack() as stack:
        stack.enter_context(redis_server("--port", str(redis_port), "--bind", "127.0.0.1"))
        for part in ("serve", "worker", "scheduler"):
            (home := tmp_path / part).mkdir()
            own = shared | {"HOME": str(home), "XDG_DATA_HOME": str(home)}
            process = stack.enter_context(subprocess.Popen([*PROGRAM, part], cwd=home, env=own))
            stack.callback(process.terminate)
        http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}"))
        wait_for(lambda: http.get("/readyz").is_success)
        http.post("/api/documents", json=records(SOME))
        wait_for(lambda: http.get("/api/proposals").json()["total"])
        keys = redis.Redis(port=redis_port, host="127.0.0.1").keys()
    assert all(key.startswith(b"wordtide:") for key in keys)

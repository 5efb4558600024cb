"""A real daemon whose private Redis loses its files, and a Redis that hangs."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from subprocess import Popen

import httpx
import psutil
import pytest
from redis import Redis

from tests.faults.rig import LONG, eventually, running
from tests.faults.test_disk import append_only_file
from tests.faults.test_outages import paused
from tests.support.processes import PROGRAM, environment, free_port, wait_for
from tests.support.redis_server import redis_server
from wordtide.settings import Settings
from wordtide.storage.connection import connect
from wordtide_service.private_redis import private_redis

pytestmark = pytest.mark.timeout(600)
WORDS = [f"鸮{number}词" for number in range(500)]


def cut_in_half(data_dir):
    file = append_only_file(data_dir)
    # At most half, and short of the last decision.
    os.truncate(file, min(file.stat().st_size // 2, file.read_bytes().index(WORDS[-1].encode())))


def remove_redis(data_dir):
    shutil.rmtree(data_dir / "redis")


def cut_the_snapshot(data_dir):
    settings = Settings(data_dir=data_dir)
    with private_redis(settings), connect(settings).redis as client:
        client.bgrewriteaof()
        eventually(lambda: client.info("persistence")["aof_base_size"] > 1000)
        eventually(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
    os.truncate(next(data_dir.glob("redis/*/*.base.*"), append_only_file(data_dir)), 1000)


@pytest.mark.parametrize("fault", [cut_in_half, remove_redis, cut_the_snapshot])
def test_consumers_keep_their_words_and_one_command_brings_everything_back(tmp_path, fault):
    exported = tmp_path / "exports" / "ik.dic"
    with running(tmp_path, export_dir=exported.parent, auto_publish="false") as rig:
        daemon, http = rig.daemon, rig.daemon.http
        rig.post(100)
        daemon.settle(100)
        http.post("/api/decisions", json={"words": WORDS, "decision": "accept"}).raise_for_status()
        before = http.get("/dictionary/ik").text
        eventually(lambda: exported.read_text() == before)
        eventually(lambda: "-version-1-" in daemon.command("status").stdout)
        daemon.stop()
        fault(tmp_path / "data")
        if fault is cut_the_snapshot:
            assert "wordtide restore" in daemon.command("run", timeout=60).stderr
            assert "500 published" in daemon.command("restore").stdout
            daemon.start()
        else:
            daemon.start()
            rig.post(20)
            eventually(lambda: (now := daemon.status())["scored_documents"] == now["documents"] > 0)
            assert "STORE LOST" in daemon.command("status").stdout
            assert daemon.command("accept", "躺赢").returncode == 1
            assert http.get("/dictionary/ik").text == exported.read_text() == before
            eventually(lambda: any(event["event"] == "store_lost" for event in rig.events()))
            assert "500 published" in daemon.command("restore").stdout
        assert rig.metric("store_lost") == 0
        rig.assert_undisturbed()
        assert set(http.get("/dictionary/ik").text.split()) >= set(WORDS)


# tests/storage covers the same without processes.
test_consumers_keep_their_words_and_one_command_brings_everything_back.__test__ = LONG


def test_downloads_go_on_while_redis_hangs_and_other_requests_hold_every_thread(tmp_path):
    port = free_port()
    with ExitStack() as stack:
        url = stack.enter_context(redis_server())
        variables = environment(redis_url=url, data_dir=tmp_path, port=port)
        stack.callback(stack.enter_context(Popen([*PROGRAM, "serve"], env=variables)).kill)
        http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=99, trust_env=False)
        stack.enter_context(http)
        wait_for(lambda: http.get("/healthz").is_success)
        http.post("/api/decisions", json={"words": WORDS, "decision": "accept"}).raise_for_status()
        http.head("/dictionary/ik").raise_for_status()
        with Redis.from_url(url) as client:
            server = psutil.Process(client.info()["process_id"])
        with ThreadPoolExecutor(60) as pool, paused(server):
            stuck = [pool.submit(http.get, "/api/status") for _ in range(60)]
            time.sleep(0.5)
            names = ("ik", "pkuseg") * (10 if LONG else 1)
            answers = [http.get(f"/dictionary/{name}") for name in names]
            assert LONG or not any(request.done() for request in stuck)
    assert all(set(answer.text.split()) == set(WORDS) for answer in answers)
    print(f"slowest download {max(answer.elapsed for answer in answers).total_seconds():.2f} s")

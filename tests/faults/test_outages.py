"""A shared Redis that goes away or fills up, and work that fails every time."""

import subprocess
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
import redis

from tests.faults.rig import LONG, eventually, running, surge_until_yesterday
from tests.support.corpora import records
from tests.support.processes import PROGRAM, free_port
from tests.support.redis_server import redis_server
from wordtide.storage.totals import queue_totals

OUTAGE_SECONDS = 60 if LONG else 4
pytestmark = pytest.mark.timeout(600)


class SharedRedis(ExitStack):
    """Closing it is a `kill -9`."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self._port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self._port}"

    def start(self):
        address = ("--bind", "127.0.0.1", "--port", str(self._port))
        saving = ("--dir", str(self._folder), "--appendonly", "yes", "--appendfsync", "always")
        self.enter_context(redis_server(*address, *saving))
        with redis.Redis.from_url(self.url) as client:
            eventually(client.ping)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with SharedRedis(tmp_path_factory.mktemp("redis")) as server:
        server.start()
        yield server


@pytest.fixture(scope="module")
def rig(server, tmp_path_factory):
    """Throughout, the export folder cannot be written and the webhook answers 500."""
    folder = tmp_path_factory.mktemp("outages")
    (folder / "a file").touch()
    settings = {"max_queued_characters": 20_000, "export_dir": folder / "a file" / "exports"}
    with running(folder, failing_webhook=True, redis_url=server.url, **settings) as rig:
        surge = surge_until_yesterday()
        assert rig.daemon.post(records(surge)).is_success
        rig.sent += surge
        rig.post(100)
        yield rig


@contextmanager
def paused(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_redis_goes_down_under_two_schedulers(rig, server):
    daemon = rig.daemon
    command = [*PROGRAM, "scheduler"]
    with subprocess.Popen(command, cwd=daemon.folder, env=daemon.environment) as second:
        try:
            rig.start_traffic()
            rig.wait_until_working()
            time.sleep(1 + rig.chance.random())
            before = len(rig.events())
            server.close()
            rig.process("ingest").kill()
            time.sleep(OUTAGE_SECONDS)
            refusal = daemon.post(records(rig.fresh(1)))
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "5")
            assert daemon.http.get("/healthz").status_code == 200
            assert daemon.http.get("/readyz").status_code == 503
            assert rig.metric("redis_up") == 0
            complaints = Counter(event["event"] for event in rig.events()[before:])
            server.start()
            started = time.monotonic()
            rig.wait_until_working()
            print(f"resumed in {time.monotonic() - started:.1f} s; logged {complaints}")
            rig.assert_undisturbed()
            assert second.poll() is None
        finally:
            second.terminate()
    assert complaints["process_exited"] == 1
    assert complaints.total() < 40


def test_an_export_folder_and_a_webhook_that_fail_stop_no_proposal(rig):
    eventually(lambda: rig.metric("alert_failures_total"))
    rig.wait_until_working()
    assert rig.metric("export_failures_total") > 0
    assert rig.daemon.http.get("/api/proposals").json()["total"] > 0


def test_clients_that_outrun_the_workers_are_told_to_wait(rig):
    with paused(rig.process("ingest")):
        while (response := rig.daemon.post(records(some := rig.fresh(50)))).is_success:
            rig.sent += some
        assert (response.status_code, response.headers["retry-after"]) == (429, "5")
        assert queue_totals(rig.database).characters <= 20_000
        rig.decide()
    rig.assert_undisturbed()


def test_near_maxmemory_text_is_refused_and_decisions_commit(rig):
    client, http = rig.database.redis, rig.daemon.http
    client.set("another application's", bytes(20_000_000))
    try:
        client.config_set("maxmemory", int(rig.database.memory()[0] / 0.95))
        rig.publish()
        assert "maxmemory" in rig.daemon.post(records(rig.fresh(5))).json()["detail"]
        assert http.put("/api/words/鸮鸮/decision", json={"decision": "accept"}).is_success
        rig.decided["鸮鸮"] = "published"

        client.config_set("maxmemory", 10_000_000)
        time.sleep(OUTAGE_SECONDS / 2)
        assert rig.daemon.post(records(rig.fresh(5))).status_code == 429
        assert http.put("/api/words/鸮鸮/decision", json={"decision": "reject"}).status_code == 503
        assert "鸮鸮" in http.get("/dictionary/jieba").text
    finally:
        client.config_set("maxmemory", 0)
        client.delete("another application's")
    rig.assert_undisturbed()


def test_a_parcel_that_always_fails_holds_up_no_other(rig):
    failures = rig.metric("job_failures_total")
    with paused(rig.process("ingest")):
        assert rig.daemon.post(records(rig.fresh(3))).is_success
        client = rig.database.redis
        client.hset("wordtide:inbox:parcels", max(client.hkeys("wordtide:inbox:parcels")), "damage")
    eventually(lambda: rig.metric("job_failures_total") > failures)
    rig.wait_until_working()
    if LONG:
        eventually(lambda: rig.metric("failed_documents") == 3)
        rig.assert_undisturbed()

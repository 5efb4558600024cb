"""The private Redis on a disk that fills up, and after a power cut."""

import shutil
import subprocess
import time

import pytest
from msgspec.structs import replace

from tests.faults.rig import LONG, eventually, running
from tests.support.corpora import records
from tests.support.redis_server import TOOLS, redis_server
from wordtide.errors import StorageError
from wordtide.settings import Settings
from wordtide.storage.database import connect
from wordtide_service.private_redis import find_server, private_redis


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(path, leaving):
    with path.open("ab", buffering=0) as file:
        file.write(bytes(shutil.disk_usage(path.parent).free - leaving))


@pytest.mark.timeout(600)
def test_a_full_disk_stops_text_first_and_loses_nothing(small_disk, tmp_path_factory):
    filler = small_disk / "filler"
    with running(tmp_path_factory.mktemp("disk"), data_dir=small_disk / "data") as rig:
        rig.post(100)
        rig.wait_until_working()
        fill(filler, leaving=2**20)
        refusal = rig.daemon.post(records(rig.fresh(5)))
        assert refusal.status_code == 429
        assert "disk is nearly full" in refusal.json()["detail"]
        rig.decide()

        rig.start_traffic()
        fill(filler, leaving=0)
        eventually(lambda: any(event["event"] == "disk_full" for event in rig.events()))
        time.sleep(60 if LONG else 1)
        filler.unlink()
        rig.assert_undisturbed()


@pytest.mark.parametrize(
    "tail", [b"*3\r\n$3\r\nSET\r\n$4\r\nha", b"*1\r\n$5\r\nMULTI\r\n", bytes(70_000)], ids=len
)
def test_a_write_that_a_power_cut_left_unfinished_is_dropped(tmp_path, tail):
    settings = Settings(data_dir=tmp_path)
    with private_redis(settings), connect(settings).redis as client:
        client.set("decision", b"kept\0")
    with append_only_file(tmp_path).open("ab") as file:
        file.write(tail)
    (rewrite := tmp_path / "redis" / "temp-rewriteaof-1.aof").touch()
    with private_redis(settings), connect(settings).redis as client:
        assert client.get("decision") == b"kept\0"
        assert connect(settings).durability_risk() == ""
    assert not rewrite.exists()


def test_other_damage_is_left_alone_and_its_remedy_named(tmp_path):
    settings = Settings(data_dir=tmp_path)
    with private_redis(settings):
        pass
    file = append_only_file(tmp_path)
    file.write_bytes(damaged := b"damage\r\n" + file.read_bytes())
    with pytest.raises(StorageError, match="redis-check-aof --fix"), private_redis(settings):
        pass
    assert file.read_bytes() == damaged


def test_a_redis_killed_while_it_loads_is_started_again(tmp_path, monkeypatch):
    script = tmp_path / "killed once"
    script.write_text(f'#!/bin/sh\nmkdir "$0.mark" && kill -9 $$\nexec {find_server(TOOLS)} "$@"\n')
    script.chmod(0o700)
    monkeypatch.setattr("wordtide_service.private_redis.find_server", lambda _: str(script))
    with private_redis(Settings(data_dir=tmp_path)) as server:
        assert server.running
    assert (tmp_path / "killed once.mark").exists()


def append_only_file(folder):
    return next(folder.glob("redis/appendonlydir/*.incr.aof"), None) or pytest.skip("needs Redis 7")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "no append-only file"),
        (("--appendonly", "yes"), "appendfsync is everysec"),
        (("--appendonly", "yes", "--rename-command", "CONFIG", ""), "set appendfsync always"),
    ],
)
def test_a_shared_redis_that_could_lose_decisions_is_noticed(options, words):
    with redis_server(*options) as url:
        assert words in connect(replace(Settings(), redis_url=url)).durability_risk()

"""The private Redis on a disk that fills up, and after a power cut."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.faults.rig import LONG, eventually, running
from tests.support.corpora import records
from tests.support.redis_server import TOOLS, redis_server
from wordtide.errors import StorageError
from wordtide.settings import Settings
from wordtide.storage.connection import connect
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


def test_other_damage_is_left_alone_and_the_repair_command_works_as_printed(tmp_path):
    settings = Settings(data_dir=tmp_path / "with space")
    with private_redis(settings), connect(settings).redis as client:
        client.set("decision", "kept")
    file = append_only_file(settings.data_dir)
    file.write_bytes(damaged := file.read_bytes() + b"*2\r\ndamage\r\n*1\r\n$4\r\nPING\r\n")
    with pytest.raises(StorageError, match="wordtide restore") as refusal, private_redis(settings):
        pass
    assert file.read_bytes() == damaged
    command = str(refusal.value).split("`")[-2]
    subprocess.run(command, shell=True, input=b"y\n", check=True, capture_output=True)
    with private_redis(settings), connect(settings).redis as client:
        assert client.get("decision") == b"kept"


def rewritten_store(settings):
    """One key in a snapshot, and one in the commands after it."""
    with private_redis(settings), connect(settings).redis as client:
        client.set("first", random.randbytes(5000))
        client.bgrewriteaof()
        eventually(lambda: client.info("persistence")["aof_base_size"] > 5000)
        client.set("second", 1)


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("")])
def test_a_missing_manifest_loses_nothing(tmp_path, spoil):
    rewritten_store(settings := Settings(data_dir=tmp_path))
    for manifest in tmp_path.glob("redis/appendonlydir/*.manifest"):
        spoil(manifest)
    with private_redis(settings), connect(settings).redis as client:
        assert client.exists("first", "second") == 2


@pytest.mark.parametrize("fault", ["cut in half", "no manifest and no base"])
def test_files_that_cannot_be_loaded_are_kept_and_only_a_recovery_moves_them(tmp_path, fault):
    rewritten_store(settings := Settings(data_dir=tmp_path))
    base = next(tmp_path.glob("redis/appendonlydir/*.base.*"), None)
    if base and fault != "cut in half":
        base.unlink()
        base.with_name("appendonly.aof.manifest").unlink()
    else:
        os.truncate(base or append_only_file(tmp_path), 2500)

    def contents(name):
        return {file.read_bytes() for file in (tmp_path / name).rglob("*") if file.is_file()}

    before = contents("redis") - {b""}
    with pytest.raises(StorageError, match="is damaged"), private_redis(settings):
        pass
    with private_redis(settings, recover=True), connect(settings).redis as client:
        assert not client.exists("first", "second")
    assert contents("redis-damaged-1") >= before


def test_a_redis_killed_while_it_loads_is_started_again(tmp_path, monkeypatch):
    script = tmp_path / "killed once"
    script.write_text(f'#!/bin/sh\nmkdir "$0.mark" && kill -9 $$\nexec {find_server(TOOLS)} "$@"\n')
    script.chmod(0o700)
    monkeypatch.setattr("wordtide_service.private_redis.find_server", lambda _: str(script))
    with private_redis(Settings(data_dir=tmp_path)) as server:
        assert server.running
    assert (tmp_path / "killed once.mark").exists()


def append_only_file(folder):
    """The one that is being appended to, in Redis 7 or in 6.2."""
    return next(folder.glob("redis/appendonlydir/*.incr.aof"), folder / "redis" / "appendonly.aof")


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

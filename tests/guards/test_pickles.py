"""Nothing read from Redis or a file is unpickled, and a job in Redis cannot name code to run."""

import re
from pathlib import Path

from rq import Callback, Queue

from wordtide_workers.jobs import Job, open_queue, wake
from wordtide_workers.runner import _new_worker

ROOT = Path(__file__).parents[2]
calls = []


def note(*_):
    calls.append("called")


class Noted:
    def __reduce__(self):
        return note, ()


def test_no_module_uses_a_format_that_can_run_code():
    unsafe = re.compile(
        r"(?:import|from) (?:pickle|marshal|shelve|dill|joblib)\b|allow_pickle=True"
    )
    sources = [p for name in ("src", "workers", "service") for p in (ROOT / name).rglob("*.py")]
    assert len(sources) > 50
    assert [path for path in sources if unsafe.search(path.read_text("utf-8"))] == []


def test_another_applications_jobs_on_our_queue_are_refused(context, monkeypatch):
    monkeypatch.setattr("wordtide_workers.runner.PAUSE_AFTER_FAILURE_SECONDS", 0)
    database, name = context.database, f"{__name__}.note"
    ours = open_queue(database, "ingest")
    pickling = Queue(ours.name, connection=database.redis)
    pickling.enqueue(Job.INGEST.function, Noted(), meta={"noted": Noted()})
    ours.enqueue(name, on_failure=Callback(name))
    ours.enqueue(Job.INGEST.function, on_success=Callback(name))
    wake(database, Job.MAINTAIN)
    with database.new_client() as connection:
        _new_worker(context, "ingest", connection).work(burst=True, logging_level="CRITICAL")
    assert (calls, ours.count, ours.failed_job_registry.count) == ([], 0, 2)

"""Jobs are wake-ups. The work waits in our own ledgers, so a lost job costs one scheduler tick."""

from enum import Enum

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from wordtide.storage.database import Database


class Job(Enum):
    """Each job's queue and function. A worker runs these and nothing else."""

    POLL = ("poll", "wordtide_workers.poll.poll_feeds")
    INGEST = ("ingest", "wordtide_workers.ingest.drain_inbox")
    MAINTAIN = ("ingest", "wordtide_workers.upkeep.maintain_window")
    SCORE = ("score", "wordtide_workers.score.score_window")
    ALERT = ("alerts", "wordtide_workers.alerts.send_alerts")

    def __init__(self, queue: str, function: str) -> None:
        self.queue = queue
        self.function = function


QUEUES = tuple(dict.fromkeys(job.queue for job in Job))


def open_queue(database: Database, name: str, connection: Redis | None = None) -> Queue:
    return Queue(
        f"{database.prefix}-{name}",
        connection=connection or database.redis,
        serializer=JSONSerializer,
    )


def wake(database: Database, job: Job) -> None:
    """Enqueue the job unless it is waiting already, which keeps the queues bounded."""
    queue = open_queue(database, job.queue)
    if all(waiting.func_name != job.function for waiting in queue.get_jobs()):
        queue.enqueue(job.function, job_timeout=-1, result_ttl=0, failure_ttl=600)

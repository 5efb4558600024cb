"""The right to publish, which one scorer holds at a time."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from wordtide.errors import StorageError
from wordtide.storage.database import Database

LEASE_SECONDS = 12

# The owner key changes only when the lease changes hands, so a transaction can watch it.
_HOLD = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then
  -- A lease that ends this late was taken before the clock was set back.
  if redis.call('TTL', KEYS[1]) > tonumber(ARGV[2]) then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
  return 0
end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
if redis.call('GET', KEYS[2]) ~= ARGV[1] then redis.call('SET', KEYS[2], ARGV[1]) end
return 1
"""
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class Lease:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis
        self._keys = [database.key("score", "lease"), database.key("score", "owner")]
        self._token = uuid4().hex.encode()

    def hold(self) -> bool:
        """Take or renew the lease. False while another scorer has it."""
        return bool(self._redis.register_script(_HOLD)(self._keys, [self._token, LEASE_SECONDS]))

    def release(self) -> None:
        self._redis.register_script(_RELEASE)(self._keys, [self._token])

    def check(self, pipeline: Any) -> None:
        """Call before `multi()`: the transaction then commits only under this lease."""
        pipeline.watch(self._keys[1])
        if pipeline.get(self._keys[1]) != self._token:
            raise StorageError("another scorer holds the lease, so this one publishes nothing")

    def commit(self, write: Callable[[Any], object]) -> None:
        """Run `write`'s commands as one transaction under this lease."""

        def transaction(pipeline: Any) -> None:
            self.check(pipeline)
            pipeline.multi()
            write(pipeline)

        self._redis.transaction(transaction)

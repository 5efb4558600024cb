"""The feeds to poll, when each is due, which of its entries were seen, and which still wait.

A feed is either in `due` or in `claims`. A claim runs out unless its poller renews it, so the
feeds of a poller that was killed are polled by another.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from struct import iter_unpack, pack
from typing import Any, Literal
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from wordtide.clock import JUMP_SECONDS
from wordtide.documents import Document
from wordtide.errors import InputError, NotFoundError
from wordtide.retention import RECENT_SECONDS
from wordtide.settings import FeedSettings, decode_setting, encode_settings
from wordtide.sources.feeds.schedule import FeedState, WaitingEntry
from wordtide.sources.http.addresses import address_hash, checked_feed, checked_feeds, host_of
from wordtide.sources.http.errors import MAX_RETRY_AFTER_SECONDS
from wordtide.sources.http.secrets import public_address
from wordtide.storage.database import Database
from wordtide.storage.naming_key import naming_key

CLAIM_SECONDS = 12
MAX_FEEDS = 20_000

Origin = Literal["file", "added"]

# "listings" holds the keys of each feed's seen entries, packed as 64-bit integers.
_KEYS = ("settings", "states", "listings", "backlogs", "due", "claims", "owners", "dropped")
_PRELUDE = f"""
local {", ".join(_KEYS)} = unpack(KEYS)
local time = tonumber(redis.call('TIME')[1])
local function lapsed(limit)
  local names = redis.call('ZRANGEBYSCORE', claims, '-inf', time, 'LIMIT', 0, limit)
  if #names > 0 then return names end
  -- A claim that ends this late was made before the clock was set back.
  return redis.call('ZRANGEBYSCORE', claims, time + {2 * CLAIM_SECONDS}, '+inf', 'LIMIT', 0, limit)
end
local function overdue(now, limit)
  return redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, limit)
end
local function unclaim(name)
  redis.call('ZREM', claims, name)
  redis.call('HDEL', owners, name)
end
"""
# A feed's seen entries are kept when its settings change, since they have been counted.
_PUT = """
for i = 2, #ARGV, 2 do
  if redis.call('HGET', settings, ARGV[i]) ~= ARGV[i + 1] then
    redis.call('HSET', settings, ARGV[i], ARGV[i + 1])
    redis.call('HDEL', states, ARGV[i])
    redis.call('HDEL', dropped, ARGV[i])
    unclaim(ARGV[i])
    redis.call('ZADD', due, ARGV[1], ARGV[i])
  end
end
"""
_REMOVE = """
local removed = 0
for _, name in ipairs(ARGV) do
  removed = removed + redis.call('HDEL', settings, name)
  redis.call('HDEL', states, name)
  redis.call('HDEL', listings, name)
  redis.call('HDEL', backlogs, name)
  redis.call('HDEL', dropped, name)
  redis.call('ZREM', due, name)
  unclaim(name)
end
return removed
"""
# The file that left these feeds out may be the wrong one, so their entries stay for a while.
_DROP = """
for i = 1, #ARGV, 2 do
  redis.call('HSET', dropped, ARGV[i], ARGV[i + 1])
  redis.call('HDEL', settings, ARGV[i])
  redis.call('HDEL', states, ARGV[i])
  redis.call('ZREM', due, ARGV[i])
  unclaim(ARGV[i])
end
"""
_RENAME = """
local old, new = ARGV[1], ARGV[2]
if redis.call('HDEL', settings, old) == 0 then return end
redis.call('HSET', settings, new, ARGV[3])
redis.call('HSET', states, new, ARGV[4])
redis.call('HSET', listings, new, redis.call('HGET', listings, old) or '')
redis.call('ZADD', due, redis.call('ZSCORE', due, old) or 0, new)
redis.call('HDEL', states, old)
redis.call('HDEL', listings, old)
redis.call('ZREM', due, old)
unclaim(old)
"""
_ANY_DUE = "return #overdue(ARGV[1], 1) + #lapsed(1)"
_CLAIM = f"""
local names, claimed = lapsed(ARGV[3]), {{}}
if #names == 0 then names = overdue(ARGV[2], ARGV[3]) end
for _, name in ipairs(names) do
  redis.call('ZADD', claims, time + {CLAIM_SECONDS}, name)
  redis.call('ZREM', due, name)
  redis.call('HSET', owners, name, ARGV[1])
  table.insert(claimed, {{
    redis.call('HGET', settings, name),
    redis.call('HGET', states, name) or '{{}}',
    redis.call('HGET', listings, name) or '',
    redis.call('HGET', backlogs, name) or '{{}}'
  }})
end
return claimed
"""
_EXTEND = """
for i = 2, #ARGV, 2 do
  if redis.call('HGET', owners, ARGV[i]) == ARGV[i + 1] then
    redis.call('ZADD', claims, time + ARGV[1], ARGV[i])
  end
end
"""
_SAVE = """
if redis.call('HGET', owners, ARGV[2]) ~= ARGV[1] then return 0 end
if ARGV[3] ~= '' then redis.call('HSET', listings, ARGV[2], ARGV[3]) end
if ARGV[4] == '{}' then
  redis.call('HDEL', backlogs, ARGV[2])
else
  redis.call('HSET', backlogs, ARGV[2], ARGV[4])
end
"""
_FINISH = f"""{_SAVE}
redis.call('HSET', states, ARGV[2], ARGV[5])
unclaim(ARGV[2])
redis.call('ZADD', due, ARGV[6], ARGV[2])
"""


class _Subscription(msgspec.Struct, frozen=True):
    feed: FeedSettings
    origin: Origin


class _Dropped(msgspec.Struct, frozen=True):
    """A feed that the configuration no longer lists."""

    address_hash: str
    """Empty unless it had a default name, which it gets again if it returns."""
    time: float


class Backlog(msgspec.Struct, frozen=True, omit_defaults=True):
    """A feed's entries that have been seen and are not yet queued."""

    waiting: tuple[WaitingEntry, ...] = ()
    ready: tuple[Document, ...] = ()
    """Articles, and excerpts in their place. They are stored before they are queued, so that a
    poll that is repeated after a crash cannot queue the other of the two."""


_decode_backlog = msgspec.json.Decoder(Backlog).decode
_decode_subscription = msgspec.json.Decoder(_Subscription, dec_hook=decode_setting).decode
_decode_state = msgspec.json.Decoder(FeedState).decode


@dataclass(frozen=True)
class Claim:
    """The right to poll a feed now."""

    owner: str
    feed: FeedSettings
    state: FeedState
    seen: Set[int]
    """Keys of the entries that earlier polls have queued, or put in the backlog."""
    backlog: Backlog


@dataclass(frozen=True)
class FeedStatus:
    name: str
    url: str
    """Without its password, query values, or any path segment that could be a key."""
    origin: Origin
    """`file` if the configuration lists it."""
    interval_seconds: float
    full_text: bool
    result: str
    """Of the last poll: `pending`, `ok`, `not_modified`, `deferred` or a kind of failure."""
    error: str
    failures: int
    """Failed polls in a row."""
    documents: int
    """New entries over all polls."""
    last_documents: int
    polled: float | None
    next_poll: float | None
    """None while it is being polled."""


class FeedStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._redis = database.redis
        self._keys = {name: database.key("feeds", name) for name in _KEYS}
        self._pauses = database.key("feeds", "pauses")

    def sync_configured(self, feeds: Sequence[FeedSettings], now: float) -> None:
        """Make the file's feeds those given. Feeds added by command or API are kept."""
        stored, dropped, key = self._subscriptions(), self._dropped(), naming_key(self._database)
        # A default name that an earlier release gave is kept, and with it the source's history.
        hashes = {
            name: address_hash(known.feed.url, key)
            for name, known in stored.items()
            if _has_default_name(known.feed)
        }
        names = {one.address_hash: name for name, one in dropped.items()}
        names |= {hashed: name for name, hashed in hashes.items()}
        named = (
            replace(feed, name=feed.name or names.get(address_hash(feed.url.strip(), key), ""))
            for feed in feeds
        )
        configured = checked_feeds(named, key)
        gone = [n for n, known in stored.items() if known.origin == "file" and n not in configured]
        pairs = ((name, msgspec.json.encode(_Dropped(hashes.get(name, ""), now))) for name in gone)
        self._run(_DROP, list(chain.from_iterable(pairs)))
        self._put([_Subscription(feed, "file") for feed in configured.values()], now)
        self._run(_REMOVE, [n for n, d in self._dropped().items() if d.time < now - RECENT_SECONDS])

    def add(self, feeds: Iterable[FeedSettings], now: float) -> list[FeedStatus]:
        """Add all of the feeds, or none."""
        known = {feed.name: feed for feed in self.feeds()}
        names = {feed.url: name for name, feed in known.items()}
        key = naming_key(self._database)
        added = [checked_feed(feed, key) for feed in feeds]
        for feed in added:
            if feed.url in names:
                raise InputError(f'that address is already polled, as "{names[feed.url]}"')
            if feed.name in known:
                raise InputError(f'another feed is named "{feed.name}"; choose a different name')
            known[feed.name], names[feed.url] = feed, feed.name
        if len(known) > MAX_FEEDS:
            raise InputError(f"at most {MAX_FEEDS:,} feeds can be polled")
        subscriptions = [_Subscription(feed, "added") for feed in added]
        self._put(subscriptions, now)
        return [_status(subscription, FeedState(), now) for subscription in subscriptions]

    def remove_renamed(self, feeds: Sequence[FeedSettings]) -> None:
        """Remove the feeds that have the address of one of `feeds` under another default name."""
        names, urls = {feed.name for feed in feeds}, {feed.url for feed in feeds}
        others = (feed for feed in self.feeds() if feed.url in urls and feed.name not in names)
        self._run(_REMOVE, [feed.name for feed in others if _has_default_name(feed)])

    def remove(self, name: str) -> None:
        if not self._run(_REMOVE, [name]):
            raise NotFoundError("no feed has that name; `wordtide feeds list` shows the names")

    def rename(self, name: str, new_name: str) -> None:
        """Keep the feed's schedule, state and seen entries under another name."""
        if known := self._redis.hget(self._keys["settings"], name):
            old = _decode_subscription(known)
            new = replace(old, feed=replace(old.feed, name=new_name))
            state = _decode_state(self._redis.hget(self._keys["states"], name) or b"{}")
            encoded = msgspec.json.encode(replace(state, former_name=name))
            self._run(_RENAME, [name, new_name, encode_settings(new), encoded])

    def feeds(self) -> list[FeedSettings]:
        """The settings of every feed, secrets included."""
        return [known.feed for known in self._subscriptions().values()]

    def configured(self) -> tuple[FeedSettings, ...]:
        return tuple(one.feed for one in self._subscriptions().values() if one.origin == "file")

    def statuses(self) -> list[FeedStatus]:
        pipeline = self._redis.pipeline()
        pipeline.hgetall(self._keys["settings"]).hgetall(self._keys["states"])
        settings, states, due = pipeline.zrange(self._keys["due"], 0, -1, withscores=True).execute()
        due = dict(due)
        return [
            _status(_decode_subscription(known), _decode_state(states.get(n, b"{}")), due.get(n))
            for n, known in sorted(settings.items())
        ]

    def catch_up(self, now: float) -> None:
        """After the clock is set back, make due the feeds whose last poll now lies ahead."""
        ahead = [feed.name for feed in self.statuses() if (feed.polled or 0) > now + JUMP_SECONDS]
        if ahead:
            self._redis.zadd(self._keys["due"], dict.fromkeys(ahead, now), xx=True)

    def any_due(self, now: float) -> bool:
        return bool(self._run(_ANY_DUE, [now]))

    def claim(self, now: float, limit: int) -> list[Claim]:
        owner = uuid4().hex
        return [
            Claim(
                owner,
                _decode_subscription(known).feed,
                _decode_state(state),
                {key for (key,) in iter_unpack("<Q", seen)},
                _decode_backlog(backlog),
            )
            for known, state, seen, backlog in self._run(_CLAIM, [owner, now, limit])
        ]

    def renew(self, claims: Iterable[Claim]) -> None:
        self._extend(claims, CLAIM_SECONDS)

    def release(self, claims: Iterable[Claim]) -> None:
        """Let another poller take these feeds at once."""
        self._extend(claims, 0)

    def save(self, claim: Claim, seen: Set[int], backlog: Backlog) -> bool:
        """Record entries in mid-poll. False if the claim was lost."""
        return bool(self._run(f"{_SAVE}return 1", _progress(claim, seen, backlog)))

    def finish(
        self,
        claim: Claim,
        state: FeedState,
        seen: Set[int],
        next_poll: float,
        backlog: Backlog | None = None,
    ) -> None:
        """Record a poll, unless its claim was lost. An empty `seen` keeps the one before."""
        progress = _progress(claim, seen, backlog or claim.backlog)
        self._run(_FINISH, [*progress, msgspec.json.encode(state), next_poll])

    def dump(self) -> list[Any]:
        """Every feed's settings, secrets included, as plain values."""
        return list(msgspec.json.decode(encode_settings(list(self._subscriptions().values()))))

    def load(self, dumped: Sequence[Any], now: float, key: bytes) -> list[FeedSettings]:
        """Add the feeds of a `dump`, in place of any with the same names. Returns them as saved.

        It reads nothing, so that it can be part of a transaction. `key` is the `naming_key`.
        """
        try:
            known = msgspec.convert(dumped, list[_Subscription], dec_hook=decode_setting)
        except msgspec.ValidationError as error:
            raise InputError(f"the saved feeds are damaged: {error}") from error
        self._put([_Subscription(checked_feed(one.feed, key), one.origin) for one in known], now)
        return [one.feed for one in known]

    def pauses(self, now: float) -> dict[str, float]:
        """When the pause ends that each host has asked for."""
        pipeline = self._redis.pipeline().zremrangebyscore(self._pauses, "-inf", now)
        # A pause that ends this late began before the clock was set back.
        pipeline.zremrangebyscore(
            self._pauses, now + MAX_RETRY_AFTER_SECONDS + JUMP_SECONDS, "+inf"
        )
        *_, pauses = pipeline.zrange(self._pauses, 0, -1, withscores=True).execute()
        return {host.decode(): end for host, end in pauses}

    def add_pauses(self, until: Mapping[str, float]) -> None:
        if until:
            self._redis.zadd(self._pauses, until, gt=True)

    def _subscriptions(self) -> dict[str, _Subscription]:
        stored = sorted(self._redis.hgetall(self._keys["settings"]).items())
        return {name.decode(): _decode_subscription(known) for name, known in stored}

    def _dropped(self) -> dict[str, _Dropped]:
        stored = self._redis.hgetall(self._keys["dropped"]).items()
        return {name.decode(): msgspec.json.decode(one, type=_Dropped) for name, one in stored}

    def _extend(self, claims: Iterable[Claim], seconds: int) -> None:
        pairs = ((claim.feed.name, claim.owner) for claim in claims)
        self._run(_EXTEND, [seconds, *chain.from_iterable(pairs)])

    def _put(self, subscriptions: Sequence[_Subscription], now: float) -> None:
        pairs = ((known.feed.name, encode_settings(known)) for known in subscriptions)
        self._run(_PUT, [now, *chain.from_iterable(pairs)])

    def _run(self, script: str, arguments: Sequence[object]) -> Any:
        return self._redis.register_script(_PRELUDE + script)(list(self._keys.values()), arguments)


def _has_default_name(feed: FeedSettings) -> bool:
    return feed.name.startswith(host_of(feed.url))


def _progress(claim: Claim, seen: Set[int], backlog: Backlog) -> list[object]:
    packed = pack(f"<{len(seen)}Q", *seen)
    return [claim.owner, claim.feed.name, packed, msgspec.json.encode(backlog)]


def _status(known: _Subscription, state: FeedState, next_poll: float | None) -> FeedStatus:
    feed = known.feed
    return FeedStatus(
        name=feed.name,
        url=public_address(feed.url),
        origin=known.origin,
        interval_seconds=float(feed.interval),
        full_text=feed.full_text,
        result=state.result,
        error=state.error,
        failures=state.failures,
        documents=state.documents,
        last_documents=state.last_documents,
        polled=state.polled,
        next_poll=next_poll,
    )

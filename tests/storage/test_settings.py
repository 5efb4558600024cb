"""The settings that a command uses when it finds no file."""

from msgspec.structs import replace

from wordtide.settings import FeedSettings, Seconds
from wordtide.storage.connection import connect
from wordtide.storage.feeds import FeedStore
from wordtide.storage.settings import save_settings, stored_settings


def test_they_outlast_a_lost_redis_and_hold_no_secret(context):
    database = context.database
    given = replace(context.settings, window=Seconds(90), auto_publish=False, token="s3cret")
    save_settings(database, given)
    assert b"s3cret" not in database.redis.get("wordtide:settings")
    database.redis.flushall()
    assert stored_settings(database) == {"window": 90, "auto_publish": False}


def test_format_1_data_that_had_a_file_keeps_its_feeds_and_publishes_nothing_without_it(context):
    feeds = (FeedSettings("http://127.0.0.1:1/never-polled", "north"),)
    FeedStore(context.database).sync_configured(feeds, context.clock())
    context.database.redis.set("wordtide:format", 1)
    assert stored_settings(connect(context.settings)) == {"auto_publish": False, "feeds": feeds}

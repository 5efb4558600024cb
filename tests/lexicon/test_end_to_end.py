import time

from tests.lexicon.support import put
from tests.support.corpora import documents, records
from tests.support.processes import Daemon, wait_for
from wordtide.client import FollowingTokenizer

WORD, OTHER = "澜汐茶", "桫椤糕"


def test_a_new_word_reaches_a_tokenizer_and_leaves_it_when_rejected(tmp_path):
    own = tmp_path / "own.txt"
    own.write_text("")

    def is_whole():
        return WORD in tokenizer.lcut(f"同学推荐{WORD}以后", HMM=False)

    def proposed():
        response = daemon.http.get("/api/proposals?status=all")
        assert response.is_success
        words = {item["word"] for item in response.json()["items"]}
        assert WORD in words, "results must be served throughout a recount"
        return words

    with (
        Daemon(tmp_path, dictionaries=own, publish_score=0.6) as daemon,
        FollowingTokenizer(daemon.url, interval_seconds=0.1) as tokenizer,
    ):
        assert not is_whole()
        daemon.post(records(documents(200, time.time())))
        wait_for(is_whole)
        daemon.settle(200)
        put(daemon.http, WORD, "reject")
        wait_for(lambda: not is_whole())

        assert OTHER in proposed()
        own.write_text(f"{OTHER} 100 n\n")
        wait_for(lambda: OTHER not in proposed())
        assert not is_whole()

    # The daemon has stopped, and its decisions can still be changed and exported.
    assert daemon.command("undo", WORD).returncode == 0
    assert WORD in daemon.command("export").stdout

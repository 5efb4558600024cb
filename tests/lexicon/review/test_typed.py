from tests.lexicon.support import put, ruled, store_scored, word
from wordtide.lexicon.records import Decision, DictionaryEntry, Lexicon, WordRecord


def test_a_word_typed_with_a_space_is_the_word_without_it(context, api):
    store_scored(context, [word("K歌廳")])
    assert api.get("/api/proposals", params={"q": "k 歌"}).json()["total"] == 1
    assert put(api, "K 歌廳", "accept")["status"] == "published"
    put(api, "Star OS 系統", "accept")
    entries = api.get("/dictionary/json").json()["words"]
    assert [entry["spellings"] for entry in entries] == [["K歌廳"], ["Star OS系統"]]


def test_a_word_stored_with_its_space_can_still_be_retracted():
    entry = DictionaryEntry("k 歌", "K 歌", ("K 歌",))
    lexicon = Lexicon().merge(1, [WordRecord(entry, decisions=(Decision("accept"),))], None)
    assert not ruled(lexicon, "reject", "K 歌").published

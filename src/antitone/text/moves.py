"""Single changes that may reverse a text's sentiment: an opposite word, or a negation removed or added."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from antitone.text.candidates import Candidates
from antitone.text.edits import Edit, replace_words
from antitone.text.words import Word, word_keys

# WordNet opposes "great" to "small" and "horrible" to "unalarming", so common praise and blame pair up here.
_PAIRS = """
    good/bad great/terrible great/poor good/poor excellent/awful excellent/terrible wonderful/horrible
    amazing/awful awesome/awful fantastic/dreadful terrific/terrible superb/dismal outstanding/mediocre
    brilliant/dreadful fabulous/lousy perfect/awful nice/awful lovely/horrible fine/poor best/worst
    better/worse delicious/disgusting tasty/bland funny/unfunny hilarious/tedious fun/boring exciting/dull
    enjoyable/tedious charming/annoying pleasant/annoying clever/stupid happy/unhappy pleased/disappointed
    satisfying/frustrating impressive/disappointing friendly/rude useful/useless reliable/defective
    easy/difficult well/poorly perfectly/poorly beautifully/badly wonderfully/horribly flawlessly/poorly
    love/hate loves/hates loved/hated enjoy/dislike enjoys/dislikes enjoyed/disliked rocks/sucks
    pleasure/pain joy/pain masterpiece/mess triumph/disaster success/failure delight/disappointment
    like/dislike likes/dislikes liked/disliked
"""
_OPPOSITES: dict[str, list[str]] = defaultdict(list)
for _praise, _blame in (pair.split("/") for pair in _PAIRS.split()):
    _OPPOSITES[_praise].append(_blame)
    _OPPOSITES[_blame].append(_praise)

_ANTONYMS = 2  # tried for each word
_NEGATORS = {"not", "n't", "never", "no", "nothing", "hardly", "cannot"}
_NEGATABLE = {"is", "was", "are", "were", "am", "'m", "'re", "would", "will", "should"}
_STEMS = {"ca": "can", "wo": "will", "sha": "shall"}  # what stands before n't
_AFFIRMED = {"never": "always", "cannot": "can"}
_DETERMINERS = {"a", "the", "my", "your", "his", "her", "its", "our", "their", "of", "no"}
_BEFORE_THE_VERB_LIKE = {
    "i",
    "you",
    "we",
    "they",
    "do",
    "did",
    "to",
    "will",
    "really",
    "n't",
    "also",
    "still",
}
_CLAUSE_ENDS = {*".,;:!?()", "but", "although", "because"}
_LONGEST_SCOPE = 10


class Move(NamedTuple):
    words: range  # those that no other move may touch: reversing inside a negation's scope would undo it
    edits: tuple[Edit, ...]
    adds_negation: bool = False


def find_moves(
    text: str, words: Sequence[Word], candidates: Candidates, protect: Sequence[str]
) -> list[Move]:
    keys = [word.key for word in words]
    protected: set[int] = set()
    for phrase in filter(None, map(word_keys, protect)):
        for index, key in enumerate(keys):
            if key == phrase[0] and keys[index : index + len(phrase)] == phrase:
                protected.update(range(index, index + len(phrase)))

    moves = []
    for index in range(len(words)):
        if index not in protected:
            for new in _opposites(keys, index, candidates):
                moves.append(Move(range(index, index + 1), tuple(replace_words(text, words, {index: new}))))
            if not (keys[index] == "n't" and index - 1 in protected):
                moves += _negations(text, words, keys, index)
    return moves


def _opposites(keys: list[str], index: int, candidates: Candidates) -> list[str]:
    key, before = keys[index], keys[index - 1] if index else ""
    if keys[index + 1 : index + 2] == ["n't"] or (key == "well" and before in ("as", "oh", "")):
        return []
    if key == "like" and before not in _BEFORE_THE_VERB_LIKE:
        return []
    if key in _OPPOSITES:
        return _OPPOSITES[key]
    relations = candidates.related(key)
    if relations.pos == "VERB" and before in _DETERMINERS:  # "the work" is a noun
        return []
    if "-" in keys[max(0, index - 1) : index + 2] or not (relations.usual or key.endswith(("ing", "ed"))):
        return []  # in a compound, or in a rarer part of speech, an antonym seldom fits
    # Past the closest antonym, a word that the reviews never use is more often wrong than right.
    usable = [word for rank, word in enumerate(relations.antonyms) if not rank or word in candidates.counts]
    return usable[:_ANTONYMS]


def _negations(text: str, words: Sequence[Word], keys: list[str], index: int) -> Iterator[Move]:
    word, before = words[index], words[index - 1] if index else None
    ahead = keys[index + 1 : index + 1 + _LONGEST_SCOPE]
    clause = ahead[: next((at for at, key in enumerate(ahead) if key in _CLAUSE_ENDS), len(ahead))]
    scope = range(index, index + 1 + len(clause))
    if word.key in _AFFIRMED:
        yield Move(scope, tuple(replace_words(text, words, {index: _AFFIRMED[word.key]})))
    elif word.key == "n't" and before and before.key != "ai":
        stem = replace_words(text, words, {index - 1: _STEMS[before.key]}) if before.key in _STEMS else []
        yield Move(scope, (*stem, Edit(before.end, word.end, "")))
    elif (
        word.key == "not"
        and before
        and before.key in _NEGATABLE | {"do", "does", "did", "can", "could", "'s"}
    ):
        if clause[:1] not in (["only"], ["just"]):
            yield Move(scope, (Edit(before.end, word.end, ""),))
    elif word.key in _NEGATABLE and before and before.key not in _CLAUSE_ENDS:  # else it opens a question
        shouted = text[word.start : word.end].isupper()
        if clause and _NEGATORS.isdisjoint(clause):
            yield Move(scope, (Edit(word.end, word.end, " NOT" if shouted else " not"),), adds_negation=True)

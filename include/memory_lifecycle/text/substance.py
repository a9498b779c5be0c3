"""The ordinary words of a text. A rewrite may vary them, but not drop a source's point or bring one of its own."""

import re
from functools import lru_cache

from memory_lifecycle.text import facts
from memory_lifecycle.text.cjk import FUNCTIONAL
from memory_lifecycle.text.negation import CJK_CONTENT, CUE, LATIN
from memory_lifecycle.text.numerals import in_digits
from memory_lifecycle.text.words import stem, words

MIN_COVERED = 0.5
MIN_DISTINCTIVE_COVERED = 0.34
MAX_UNSUPPORTED = 0.4

# Words that a paraphrase swaps freely. Their absence is no loss, and their presence no invention.
INTERCHANGEABLE = words(
    """like love enjoy prefer preference fond fan keen favourite favorite favour favor want wish use go goes went take
    took make made keep kept mention state note say tell told ask request customer person name called based located
    lives resides employed works attend need require own hold put old aged per times less under within plus despite
    around roughly approximately rather instead later already yet due including look"""
)
SYNONYMS = {
    stem(word): stem(meaning)
    for word, meaning in facts.synonyms(
        """buy bought purchase, pay paid payment spend spent cost, fly flew flight, run ran, eat ate, drink drank,
        drive drove, teach taught teacher instructor, see saw seen watch, meet met, write wrote written, speak spoke,
        send sent, give gave, choose chose pick select, begin began start, finish complete, fix resolve repair solve,
        move relocate, book reserve reservation, learn study, train prepare, plan intend aim hope, marry wed,
        child children kid, mother mom mum, father dad, film movie, car vehicle, food cuisine dish meal, home house,
        doctor physician, job role position, trip travel journey, apartment flat, holiday vacation, big large,
        short brief concise, often frequently regularly, answer reply response, problem issue, manager boss,
        colleague coworker, bike bicycle cycle, due deadline, color colour, afraid fear scared, find found,
        sell sold, win won, leave left, hire rent, shop store, phone call ring, help assist, show display, near close,
        goal target, lift elevator, error fault, build built, sleep slept"""
    ).items()
}
BEFORE_A_NOUN = ("a", "the", "their", "by", "of", "with")


def covers(sources: list[str], result: str) -> bool:
    kept, each = _substance(result), [_substance(source) for source in sources]
    for position, own in enumerate(each):
        distinctive = own.difference(*each[:position], *each[position + 1 :])
        # One stray word of a long source is a paraphrase; of a short one, it may be the point.
        lost_its_point = _share(distinctive, kept) < MIN_DISTINCTIVE_COVERED and 5 * len(distinctive - kept) > len(own)
        if _share(own, kept) < MIN_COVERED or lost_its_point:
            return False
    return True


def is_supported(said: str, result: str) -> bool:
    return 1 - _share(_substance(result), _substance(said)) <= MAX_UNSUPPORTED


def replaces_a_word(said: str, result: str) -> bool:
    """Does a new word stand just where a lost one stood, as when `an aisle seat` becomes `a window seat`?"""
    return not _places(said, result).isdisjoint(_places(result, said))


def _places(text: str, other: str) -> set[str]:
    """The neighbours of each word that `other` lacks. Verbs have too many synonyms to be judged this way."""
    own = _substance(text) - _substance(other)
    if not own:
        return set()
    tokens = ["", "", *re.findall(r"\w+", re.sub(r"\ban\b", "a", in_digits(text).casefold())), "", ""]
    missing = {word for word in set(tokens) if _key(stem(word)) in own and not word.endswith(("ing", "ed"))}
    places = set()
    for position, word in enumerate(tokens):
        if word in missing and tokens[position - 1] != "user":
            a, b, _, c, d = tokens[position - 2 : position + 3]
            places |= {place for place in (f"{a} {b} _", f"{b} _ {c}", f"_ {c} {d}") if _is_telling(place)}
            places |= {f"{b} _"} if b in BEFORE_A_NOUN else set()
    return places


def _is_telling(place: str) -> bool:
    return len(place.split()) == 3 and bool(words(place))


@lru_cache(16)
def _substance(text: str) -> frozenset[str]:
    text = facts.DATE_WORD.sub(lambda word: f" {facts.date_word(word[0])} ", in_digits(text)).casefold()
    text = facts.NUMBER.sub(lambda number: facts.canonical(number[0]), text)
    spaced = words(CUE.sub(" ", " ".join(LATIN.findall(text)))) - INTERCHANGEABLE
    unspaced = frozenset(CJK_CONTENT.findall(text)) - FUNCTIONAL
    return unspaced | {_key(word) for word in spaced if word not in facts.UNITS}


def _key(word: str) -> str:
    """Cut short, so that `allergy` equals `allergic`. A prefix that negates is for another check."""
    return SYNONYMS.get(word, word).removeprefix("un")[:5]


def _share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 1.0

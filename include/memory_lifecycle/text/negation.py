"""What a text denies. A rewrite must deny the same things."""

import re
from collections import Counter
from dataclasses import dataclass

from memory_lifecycle.text.numerals import in_digits
from memory_lifecycle.text.words import CJK, words

CUE = re.compile(
    r"\b(?:not(?! only| just)|no(?! more than| later than| less than)|never|none|nothing|nobody|neither|nor|without"
    r"|cannot|[a-z]{2,6}n't|non|unable|unwilling|rarely|seldom|hardly|dislik(?:e[sd]?|ing)|hat(?:e[sd]?|ing)|detests?"
    r"|avoid(?:s|ed|ing)?|refus(?:e[sd]?|ing)|stopped|quit|(?:gave|given|gives) up|fail(?:s|ed)? to|lack(?:s|ing)?"
    r"|steers clear|stays away|yet to|forb[ia]d\w*|prohibit(?:s|ed)?|banned|(?:do|does|did|is|ca|wo)nt"
    r"|nicht|kein\w{0,2}|nie|ohne|pas|jamais|sans|nunca|sin|não|niet|не|нет|нельзя|geen|nooit|inte|ikke"
    r"|verboten|interdit\w?|prohibid[oa]|aucune?|ningun[oa]|ningún|nada|nem|nessun[oa]?|senza"
    r"|niemals|nichts|jamás|tidak|bukan|değil|không|никогда|لا|לא)\b"
)
# These can stand in for a negation, but also have uses that deny nothing.
HINT = re.compile(
    r"\b(?:instead of|rather than|except|exclud\w+|skip\w*|fail\w*|unsuccessful\w*|declin\w+|reject\w*|free of"
    r"|off|used to|former\w*|averse)\b"
)
PREFIXED = re.compile(r"\b(?:un|dis|non|in|im)([a-z]{4,})\b")
CLAUSE_END = re.compile(
    r"[.;:!?](?:\s|$)|[\n()—]|\b(?:but|because|although|though|while|whereas|so|since|yet(?! to)|instead"
    r"|then|however|which|who|due|when|if|unless|und|aber|y|pero|et|mais)\b"
    r"|(?:,|\band\b)\s{1,3}(?:also |only |always |usually |now |still )?"
    r"(?=(?:the|he|she|they|it|i|his|her|their|is|was|are|has|had|does|did|can|will|\w+[^s\W]s(?= (?!or|and))"
    r"|\w+ing|\w+ed)\b)"
)
PHRASE_END = re.compile(r",|\b(?:and|at|in|on|for|with|during|after|before|to|as|by|from)\b")
PASSIVE = re.compile(r"\b(?:is|are|was|were|be|been) ?(?:not|n't|never|no)$")
REACH = 200

# Chinese puts its mark before what is denied; Japanese and Korean put it after.
MARK_BEFORE = (
    r"[不没沒无無未勿毋甭戒忌]|讨厌|討厭|避免|禁止|[严嚴]?禁|拒[绝絕]|停止|反[对對]|切莫|非(?![常洲])"
    r"|(?<![特区區级級类類识識])[别別](?![人的墅])"  # "do not", but for a few common words
)
MARK_AFTER = (
    r"(?<![少危])な(?:い|かっ|く|し)|ません|[わかさたまらせべれ]ず|嫌い|苦手|やめ|ダメ|だめ|駄目"
    r"|않|없|못|\b안 |싫어|아[니닙닌]|끊|금지|지 ?[마말]"
)
MARK = re.compile(f"({MARK_BEFORE})|{MARK_AFTER}")
CJK_CLAUSE_END = re.compile(r"[,.;!?。、\n]|但|(?<=[고며만])\s")
CJK_CONTENT = re.compile(r"(?![은는이가을를에도지하습니다的了也])[\u30a1-\u30fc\u3400-\u9fff\uac00-\ud7af]")
LATIN = re.compile(rf"[^{CJK}]+")


@dataclass(frozen=True)
class Denial:
    """How far a negation reaches is unsure, so it is read both ways."""

    narrowly: frozenset[str]
    widely: frozenset[str]
    subject: frozenset[str] = frozenset()
    is_certain: bool = True


@dataclass(frozen=True)
class Reading:
    denials: list[Denial]
    mentioned: frozenset[str]
    affirmed: frozenset[str]


def changes_negation(sources: list[str], result: str) -> bool:
    before, after = in_digits("\n".join(sources)).casefold(), in_digits(result).casefold()
    one, other = _read(before, after), _read(after, before)
    return _turns_around(one, other) or _turns_around(other, one)


def contradicts(older: str, newer: str) -> bool:
    """Does `newer` deny something that `older` affirms? It may deny other things."""
    before, after = in_digits(older).casefold(), in_digits(newer).casefold()
    one, other = _read(before, after), _read(after, before)
    affirmed = one.mentioned.difference(other.affirmed, *(denial.widely for denial in one.denials))
    return any(denial.narrowly & affirmed for denial in other.denials)


def flips(said: str, left: str) -> bool:
    """`left` is `said` with words left out. Has what stays lost a negation or gained one, or is more denied?"""
    before, after = (_read(in_digits(text).casefold(), "") for text in (said, left))
    undenied = after.mentioned.difference(*(denial.widely for denial in after.denials))

    def is_freed(old: Denial) -> bool:
        """`likes` stays rightly of `likes rock and does not like jazz`."""
        core = old.narrowly or old.widely
        innocent = before.affirmed if old.is_certain and not core <= undenied else frozenset()
        return bool((old.widely & undenied) - innocent)

    def became(old: Denial, new: Denial) -> bool:
        """It may lose an item of its list, but no condition."""
        return new.widely <= old.widely and all(w in old.narrowly and w.isalpha() for w in old.widely - new.widely)

    are_old = (any(became(old, new) for old in before.denials) for new in after.denials)
    return any(map(is_freed, before.denials)) or not all(are_old)


def _turns_around(one: Reading, other: Reading) -> bool:
    """Does `one` deny something that `other` does not?"""
    ours, theirs = (frozenset().union(*(denial.widely for denial in text.denials)) for text in (one, other))
    reworded = sum(not denial.widely & ours for denial in other.denials)
    denials = {denial for denial in one.denials if denial.is_certain}
    repeated = Counter(denial.narrowly for denial in denials if denial.subject)
    subjects = theirs.union(*(denial.subject for denial in other.denials))
    for denial in denials:
        shared = denial.narrowly & other.mentioned
        if (shared and not denial.widely & theirs) or shared - theirs - one.affirmed:
            return True
        # "A did not help and B did not help" needs both A and B denied.
        if repeated[denial.narrowly] > 1 and denial.subject & other.mentioned and not denial.subject & subjects:
            return True
        if not denial.widely & theirs and (reworded := reworded - 1) < 0:
            return True
    return False


def _read(text: str, other: str) -> Reading:
    known = set(re.findall(r"[a-z]+", other))
    text = PREFIXED.sub(lambda word: f"not {word[1]}" if word[1] in known and word[0] not in known else word[0], text)
    text = re.sub(r"\b(?:(\w+)-free\b|non-(\w+))", r"no \1\2;", text)
    denials, affirmed = [], set[str]()
    for clause in CLAUSE_END.split(" ".join(LATIN.findall(text))):
        cues = list(CUE.finditer(clause))
        affirmed |= _meaning(clause[: cues[0].start()] if cues else clause)
        denials += [_denial(clause, cue) for cue in cues]
        if hint := HINT.search(clause):
            reached = _meaning(clause[hint.end() :]) or _meaning(clause)
            denials.append(Denial(frozenset(), reached, is_certain=False))
    for clause in CJK_CLAUSE_END.split(text):
        marks = list(MARK.finditer(clause))
        affirmed |= set() if marks else set(CJK_CONTENT.findall(clause))
        denials += [_cjk_denial(clause, mark) for mark in marks]
    mentioned = _meaning(" ".join(LATIN.findall(text))) | frozenset(CJK_CONTENT.findall(text))
    return Reading(denials, mentioned, frozenset(affirmed))


def _denial(clause: str, cue: re.Match[str]) -> Denial:
    before, after = clause[max(0, cue.start() - REACH) : cue.start()], clause[cue.end() : cue.end() + REACH]
    after = after.partition(", and ")[0]
    if not re.search(r"\b(?:n?or|and)\b", after):  # only a list carries a negation past a comma
        after = after.partition(", ")[0]
    phrases = [_meaning(phrase) for phrase in PHRASE_END.split(after)]
    if not phrases[0]:  # "drinks coffee, but never after noon"
        reached = PHRASE_END.split(before)[0]
    elif PASSIVE.search(before + cue[0]):  # "calls are not wanted"
        reached = re.split(r",|\band\b", before)[-1]
    elif cue[0] in ("no", "neither"):  # "eats no fish"
        reached = before.rstrip().rpartition(" ")[2]
    else:
        reached = ""
    narrowly = next(filter(None, phrases), frozenset())
    narrowly |= {word for word in _meaning(re.split(r", |\band\b", after)[0]) if word.isdigit()}
    if last_of_a_list := re.search(r" and (\w+)\W*$", after):
        narrowly |= _meaning(last_of_a_list[1])
    return Denial(narrowly, _meaning(f"{reached} {after}"), _meaning(before))


def _cjk_denial(clause: str, mark: re.Match[str]) -> Denial:
    before = CJK_CONTENT.findall(clause[max(0, mark.start() - 20) : mark.start()])
    after = CJK_CONTENT.findall(clause[mark.end() : mark.end() + 20])
    # Japanese has some of the Chinese marks too, at the end of a clause.
    return Denial(frozenset(after[:4] if mark[1] and after else before[-3:]), frozenset(before + after))


def _meaning(text: str) -> frozenset[str]:
    return frozenset(word[:5] for word in words(CUE.sub(" ", text)))

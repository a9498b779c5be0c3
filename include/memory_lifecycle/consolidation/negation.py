"""What a text denies. A rewrite must deny the same things."""

import re

from memory_lifecycle.consolidation.words import plain, words

CUE = re.compile(
    r"\b(?:not(?! only)|no|never|none|nothing|nobody|neither|nor|without|cannot|\w+n't|non|unable|unwilling"
    r"|dislikes?|disliked|hates?|avoids?|avoiding|refuses?|stopped|quit"
    r"|nicht|kein\w*|nie|pas|jamais|nunca|não|niet|не|нет)\b"
)
# These scripts mark negation inside or after the verb, so only the marks are counted.
MARK = re.compile(r"[不没沒无無未]|ない|なかっ|ません|않|없|못|안 ")
CLAUSE_END = re.compile(
    r"[.;:!?](?:\s|$)|[\n()—]|\b(?:but|because|although|though|while|whereas|so|since|yet|instead"
    r"|however|which|who|due|when|if|unless)\b"
    r"|(?:,|\band\b)\s+(?:also |only |always |usually |now )?"
    r"(?:the|he|she|they|it|i|his|her|their|is|was|are|has|does|can|will|\w+[^s\W]s|\w+ing)\b"
)
PHRASE_END = re.compile(r",|\b(?:and|or|at|in|on|for|with|during|after|before)\b")


def changes_negation(sources: list[str], result: str) -> bool:
    before, after = plain("\n".join(sources)).casefold(), plain(result).casefold()
    marks = [len(MARK.findall(plain(source))) for source in sources]
    if bool(CUE.search(before)) != bool(CUE.search(after)) or not max(marks) <= len(MARK.findall(after)) <= sum(marks):
        return True
    return _turns_around(before, after) or _turns_around(after, before)


def _turns_around(one: str, other: str) -> bool:
    """Is there something that `one` denies, and `other` mentions without denying it?

    How far a negation reaches is unsure, so it is read narrowly in `one` and widely in `other`.
    """
    widely = frozenset().union(*(words(clause) for clause in _denied(other)))
    mentioned = words(CUE.sub(" ", other))
    for clause in _denied(one):
        narrowly = next(filter(None, map(words, PHRASE_END.split(clause))), frozenset())
        if (shared := narrowly & mentioned) and 2 * len(shared & widely) <= len(shared):
            return True
    return False


def _denied(text: str) -> list[str]:
    return [
        CUE.sub(" ", CLAUSE_END.split(text[cue.end() : cue.end() + 300], maxsplit=1)[0]) for cue in CUE.finditer(text)
    ]

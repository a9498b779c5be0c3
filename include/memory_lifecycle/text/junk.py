"""Records with nothing to remember. English only: a word that the rules do not know keeps its record.

Junk speaks of the conversation itself, has no word about anything else, and states no wish or habit.
"""

import re

from memory_lifecycle.text.content import prose
from memory_lifecycle.text.words import plain

MAX_CHARACTERS = 400


def _forms(listed: str) -> frozenset[str]:
    """With regular endings, and some that make no word."""
    words = listed.split()
    roots = (
        root for word in words if len(word) > 2 for root in (word.removesuffix("e"), word + word[-1], f"{word[:-1]}i")
    )
    return frozenset([*words, *(f"{word}{end}" for word in words if len(word) > 2 for end in ("s", "ly"))]).union(
        root + end for root in roots for end in ("ed", "es", "ing")
    )


# One of these must be there.
_COURTESIES = _forms(
    """hello hi hey hiya howdy greet welcome pleasantry pleasantries introduction salutation goodbye bye farewell
    cheers thank thx ty gratitude grateful thankful appreciate appreciation appreciative compliment praise sorry
    apologize apologise apology acknowledge acknowledgement acknowledgment ok okay alright yes yeah yep yup sure
    nope hmm hm um uh haha lol wow oops understood understand joke laugh emoji smiley chitchat banter typo rephrase
    repeat clarify clarification pause conversation chat exchange message reply response respond question answer
    session interaction assistance help perfect awesome cool affirmative continue proceed filler remark pleasure"""
)
_PARTIES = _forms(
    """user customer client caller visitor guest member patient employee shopper traveler traveller prospect buyer
    passenger subscriber person party both assistant agent bot chatbot ai representative"""
)
_FILLER = _forms(
    """a an the and or but then so as at of on in into to for from with without by about after before while during
    when once if whether that this these those there here it its itself they them their themselves he him his she
    her i me my we us our you your s m re ll ve d is are am was were be been being has have had having do does did
    doing done would could can will may might what how which who where all any anyone anything some something
    someone nothing none no nor else other another each more much many few little bit lot very really too also just
    only still again back up out off over through along around yet now far further additional already twice two
    same such first last next previous earlier initial final original prior latest today soon later moment second
    sec minute time start begin began beginning open initiate end close finish conclude wrap leave left return resume
    restart join enter say said tell told ask note mention state indicate express confirm comment add agree signal
    react type send sent write wrote give gave given offer provide share make made take took taken taking get got
    go going went come came use let know knew see saw seen hear heard read look check wait hold think thought
    try talk speak spoke meet receive appear seem sound follow happen occur contain consist include extend convey
    echo invite encourage assure reassure introduce wish hope inquire enquire prompt decline need assist support
    explain explanation describe elaborate summarize summarise recap restate reword reiterate repetition
    detail information info content request topic subject point purpose matter issue problem thing step part way
    word phrase sentence text line tone manner input feedback update effort patience understanding confusion
    misunderstanding mistake error delay inconvenience trouble silence interruption kindness politeness
    courtesy agreement satisfaction confirmation readiness willingness availability opening closing
    good great nice fine well lovely wonderful excellent fantastic brilliant pleasant friendly warm kind polite
    cordial courteous casual informal cheerful enthusiastic professional positive brief short quick fast slow late
    long simple standard generic general usual specific particular meaningful substantive relevant notable new
    clear unclear helpful useful glad happy pleased satisfied ready available online connected present active
    virtual automated empty blank unrelated mutual light funny amused accidental right correct exactly absolutely
    course oh ah test desk one carry hit disregard list option search place page"""
)
_KNOWN = _COURTESIES | _PARTIES | _FILLER

# Each is a courtesy as a whole. Alone, one of its words could be a fact.
_IDIOMS = re.compile(
    r"\b(?:(?:good|nice|great|lovely|pleasant|wonderful|happy|safe|(?<=enjoy )\w+) (?:rest of \w+ )?"
    r"(?:morning|afternoon|evening|night|day|week|weekend|one|luck|travels?|trip|journey|holidays?|[a-z]{3,6}day)"
    r"|how (?:\w+ ){1,3}(?:s )?(?:day|weekend) (?:was|is|had been)|small talk|thumbs up|waving(?: hand)?|wav(?:ed?|es)"
    r"|sign(?:ed|s|ing)? off|log(?:ged|ging) off|hung up|take care|see you|talk to you|never ?mind|no worries"
    r"|(?:makes?|made) sense|got it|sound(?:s|ed) \w+|feel free|reach(?:ed|ing)? out|stopping by|in touch|bear with"
    r"|hang on|hold on|one moment|a moment|still there|be all|timed out|went quiet|stepped away|light hearted"
    r"|(?:did|has|have|had) not (?:yet )?(?:respond|repl|answer|say|said|ask|provide|share|specif|state|add|catch)\w*"
    r"|(?:contact|call)ing (?:support|us)|nice to meet|knowledge base|look(?:ing)? into|pulling up|working on it"
    r"|(?:chat|connection) (?:was|is) working|(?:the|this) call)\b"
)
_BOT = "(?:assistant|agent|bot|chatbot)"
_ROLE = re.compile(rf"^the (?:[a-z]+ ){{1,2}}(?={_BOT}\b)(?<!user )(?<! the )(?<! s )")  # "the travel assistant"
_IN_PASSING = re.compile(
    rf"^(?:the )?{_BOT} (?:\w+ly )?"
    r"(?:asked|offered (?:to|further|more)|wished|introduced|summari[sz]ed|invited|provided)\b"
)
# A wish, a habit, a state or a decision can be put in the same few words.
_LASTING = re.compile(
    r"(?<!assistant )(?<!agent )(?<!bot )\b(?:ask|tell|told|request)\w* (?:the \w+ |it )?(?:for|to|that)\b"
    r"(?! (?:a |some )?(?:wait|hold|hang|repeat|rephrase|clarif|continue|proceed|go on|help|assist|moment|minute|sec))"
    r"|^(?:the )?(?!it |there |that |this )\w+ (?:will|can|only|s \w+ is|is (?!\w+ing (?!for))|has (?!\w+ed|no |said)"
    r"|(?!greets|thanks|says|acknowledges|expresses|apologi[sz]es|asks|offers|ends|was|has|is|thumbs)\w+[^s ]s(?= ))"
    r"|\b(?:to be greeted|each time|(?:usual|general)ly|(?:they|he|she|i) (?:is|are|am|m) (?:an?|the) "
    r"|(?:trouble|problems?|issues?|errors?|delays?) (?:with|\w+ing)|no (?:greetings?|pleasantries|emojis?|jokes)"
    r"|(?:the|an?|their) (?:offer|return)\b|(?:good)?bye to (?!the |them\b))"
)
_NAME = re.compile(r"(?<=[a-z,] )(?!I\b|AI\b|IT\b|OK|User|Assistant|Agent|Hello|Hi\b|Thank|[A-Z][a-z]+day)[A-Z]")
_WORD = re.compile(r"[^\W_]+")


def is_junk(text: str) -> bool:
    if len(text) > MAX_CHARACTERS:
        return False
    text = plain(prose(text))
    if len(set(_WORD.findall(text[:60].lower())) - _KNOWN) > 5:  # most records end here
        return False
    said = " ".join(_WORD.findall(text.lower()))
    rest, idioms = _IDIOMS.subn("", _ROLE.sub("the ", said))
    if not _KNOWN.issuperset(rest.split()) or _LASTING.search(said) or _NAME.search(text):
        return False
    return bool(idioms or _IN_PASSING.match(rest) or _COURTESIES.intersection(rest.split()))

"""Records with nothing to remember. English only: what the rules cannot read keeps its record.

Junk speaks of the conversation itself, has no word about anything else, and states no wish, habit or decision.
"""

import re

from memory_lifecycle.text.content import prose, unstamped
from memory_lifecycle.text.small_talk import KNOWN, SIGNS
from memory_lifecycle.text.words import plain

MAX_CHARACTERS = 400
_BOT = "(?:assistant|agent|bot|chatbot|ai)"
_WORD = re.compile(r"[^\W_]+")
_ATTRIBUTE = re.compile('="([^"]*)"')
_DATE = r"\d{4}-\d\d-\d\d(?:,? (?:at )?\d\d?:\d\d(?: ?(?:UTC|[AaPp][Mm]))?)?"
_TIMESTAMP = re.compile(rf"^\s*On {_DATE}|(?<=greeted the assistant) on {_DATE}")  # any other may be an appointment
_NAME = re.compile(
    r"[^\W_A-Za-z]|(?<=[a-z,] )(?!I\b|AI\b|IT\b|OK|User|Assistant|Agent|Hello|Hi\b|Thank|[A-Z][a-z]+day)[A-Z]"
)


def _any_of(lines: str) -> str:
    return "(?:" + "|".join(line.strip() for line in lines.strip().splitlines()) + ")"


# Each is a courtesy as a whole. Alone, one of its words could be a fact.
_IDIOM = _any_of(r"""
    (?:good|nice|great|lovely|pleasant|wonderful|happy|safe|(?<=enjoy )WHOSE) (?:rest of WHOSE )?OCCASION
    how WHOSE (?:day|weekend) (?:was|is|had been)|how (?:are you|it was going|'s it going)
    small talk|thumbs.up|waving(?: hand)?|wav(?:ed?|es)|sign(?:ed|s|ing)?.off|log(?:ged|ging) off|hung up|take care
    see (?:you|ya)|talk (?:to you|soon)|never ?mind|no (?:worries|problem|rush)|(?:makes?|made) sense|got it|will do
    sound(?:s|ed) (?:good|great|fine)|feel free|reach(?:ed|ing)? out|stopping by|in touch|bear with|had to run
    (?:hang|hold) on|(?:one|a) moment|still (?:there|with me)|(?:be|is|was|'s) all|all set|timed out|went quiet
    stepped away|light.hearted|train of thought|not (?:to worry|at all|a problem)|don't (?:worry|mention it)
    DID_NOT (?:respond|repl|answer|say|said|ask|provide|share|specif|state|add|catch|mention|underst|make|made)\w*
    DID_NOT (?:need|have|require|want) any\w* (?:else|further|more|other)
    agreed to (?:continue|proceed|wait)|declined (?:further|additional|more|any) (?:help|assistance)|keep going
    (?:good|nice|great) job|for contacting|(?:details|information) or preferences|general terms
    knowledge base|look(?:ing)? into|pulling up|working on it|(?:chat|connection) (?:was|is) working|th(?:e|is) call
""")
_OCCASION = (
    "(?:morning|afternoon|evening|night|week(?:end)?|one|luck|travels?|trip|journey|holidays"
    "|(?:mon|tues|wednes|thurs|fri|satur|sun)?day)"
)
_WHOSE = "(?:the (?:user|assistant)'s|the|your|their|his|her|its)"
_DID_NOT = "(?:did|has|have|had|could)(?: not|n't)(?: yet| quite)?"
_IDIOMS = re.compile(
    rf"\b{_IDIOM}\b".replace("OCCASION", _OCCASION).replace("DID_NOT", _DID_NOT).replace("WHOSE", _WHOSE)
)

# A wish, a habit, a state or a decision can be put in the same few words.
_REQUEST = (
    r"(?<!assistant )(?<!agent )(?<!bot )\b(?:ask|tell|told|request|remind|instruct)\w* (?:the \w+ |it )?"
    r"(?:for|to|that) (?!(?:a |some )?"
    r"(?:wait|hold|hang|repeat|rephrase|clarif|continue|proceed|go |help|assist|mom|min|sec|disre))"
)
_PRESENT_TENSE = rf"^(?:the )?(?!it |there |that |this |no |{_BOT} )\w+" + _any_of(r"""
    's \w+ is| will| can| only| is (?!\w+ing (?!for))| has (?!\w+ed|no |not |said)
    \s(?!greets|thanks|says|acknowledges|expresses|apologi[sz]es|asks|ends|[wh]as|is)\w+[^s ]s\b
""")
_ORDER_OR_NOTE = _any_of(r"""
    ^(?:greet|use|be|say|address|reply|respond|answer)\s|^\w+(?: \w+)?:
    ^(?!thanks|cheers|greetings|pleasantries|apologies|sounds|makes|looks|[wh]as|is|this|yes|its|as)\w+[^s ]s\b
""")
_MARKER = r"\b" + _any_of(r"""
    to be greeted|each time|whenever|(?:usual|general|typical|routine)ly|never (?!mind)|from now|a preference|wish for
    (?:they|he|she|i)(?: is| are| am|'m|'re) (?:an?|the)\b|(?:they|he|she|i) needs? (?!help|a mo|a min|a sec|assist|no)
    (?:trouble|problems?|issues?|errors?|delays?) (?:with|\w+ing)|wrong (?!window|button|chat)|dis(?:like|satisf)
    (?:no|skip|drop|stop)(?: the)? (?:greet|pleasantr|emoji|joke|hello|small talk|apolog|say|thank)|please (?:keep|use)
    (?:short|long|brief|formal|informal|casual|clear|simple)\w* (?:answers|replies|responses|messages|explanations)
    too (?:long|short|much|many|formal|slow|fast)|for having|next (?:session|call|chat|conversation)|formal tone
    (?:user was|to be) an?\b|the \w+ user\b|birthday|best time|call back|how to
    (?:s|their|his|her|my|the|a) will
    (?:still|been) waiting|(?:issue|problem|error) (?:is still|happened|occurred)|in (?:replies|responses)
    (?:the|an?|their) (?:offer|return|service|shift|address)\b|(?:good)?bye to (?!the |them\b)
    (?:real|human) (?:person|agent)|suggested (?:that )?the|(?:will|would) (?:call|follow|send|get back|contact)
""")
_LASTING = re.compile("|".join([_REQUEST, _PRESENT_TENSE, _ORDER_OR_NOTE, _MARKER]))


def is_junk(text: str) -> bool:
    if len(text) > MAX_CHARACTERS or not _may_be_junk((spoken := unstamped(prose(text))).lower()):
        return False
    attributes = " ".join(_ATTRIBUTE.findall(text)).lower()  # such as a topic's name, which `prose` leaves out
    if not KNOWN.issuperset(_WORD.findall(_IDIOMS.sub("", attributes))):
        return False
    text = _TIMESTAMP.sub("", plain(spoken)).strip(" ,\n")
    said = " ".join(text.lower().split())
    rest, idioms = _IDIOMS.subn("", said)
    words = set(_WORD.findall(rest))
    is_about_itself = idioms or not SIGNS.isdisjoint(words)
    return bool(is_about_itself) and words <= KNOWN and not (_LASTING.search(said) or _NAME.search(text))


def _may_be_junk(lower: str) -> bool:
    """A cheap test, at which most records end. It allows for the words of a date or an idiom."""
    if len(set(lower[:80].split()) - KNOWN) > 8:
        return False
    words = set(_WORD.findall(lower))
    return len(words - KNOWN) <= (2 if SIGNS.isdisjoint(words) else 6)

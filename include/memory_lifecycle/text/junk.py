"""Records with nothing to remember. English only: what the rules cannot read keeps its record.

Junk speaks of the conversation itself, has no word about anything else, and states no wish, habit or decision.
"""

import re

from memory_lifecycle.text.content import prose, unstamped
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


def _forms(listed: str) -> frozenset[str]:
    """With regular endings, and some that make no word."""
    long = [word for word in listed.split() if len(word) > 2]
    roots = [root for word in long for root in (word.removesuffix("e"), word + word[-1], f"{word[:-1]}i")]
    inflected = [word + end for word in long for end in ("s", "ly")]
    return frozenset([*listed.split(), *inflected, *(root + end for root in roots for end in ("ed", "es", "ing"))])


# Each says that the text is about the conversation.
SIGNS = _forms(
    """hello hi hey hiya howdy yo greet greeting welcome pleasantry pleasantries introduction salutation goodbye bye
    farewell cheers thank thx ty ta gratitude grateful thankful appreciate appreciation appreciative compliment praise
    sorry apologize apologise apology acknowledge acknowledgement acknowledgment ok okay alright yes yeah yep yup sure
    nope hmm hm um uh haha lol wow oops whoops gotcha noted likewise anytime understood understand joke laugh laughter
    emoji emoticon smiley chitchat banter typo autocorrect rephrase repeat clarify clarification pause conversation
    chat dialogue exchange message reply response respond question answer session interaction assistance explanation
    help perfect awesome cool affirmative continue proceed filler remark pleasure assistant agent bot chatbot"""
)
# No word that could be what a remark is about, such as `test`, `address` or `rate`.
KNOWN = SIGNS | _forms(
    """user customer client caller visitor guest member patient employee shopper traveler traveller prospect buyer
    passenger subscriber person participant side both ai representative human real

    a an the and or but then so as at of on in into to for from with without by about after before while during between
    when once if whether that this these those there here it its itself they them their themselves he him his she her
    i me my we us our you your ya s m re ll ve d is are am was were be been being has have had having do does did doing
    done would could can will may might what how which who where why all any anyone anything everything some something
    someone nothing none no nor else other another each more much many few little bit lot very really too also just
    only still again back up out off over through along around ahead away down yet now far further additional already
    twice two one several multiple same such own first last next previous earlier initial final original prior latest
    today soon later moment second sec minute time quite enough ever even due upon than via until beyond despite
    however though although simple mere most whenever whatever please oh ah

    start begin began begun beginning open initiate end close finish conclude wrap leave left return resume restart
    join rejoin enter exit disconnect reconnect connect say said tell told ask note mention state indicate express
    confirm comment add signal react type send sent write wrote written give gave given offer provide share make
    made take took taken get got go going went come came use let know knew see saw seen hear heard read look
    check wait hold think thought try talk speak spoke spoken meet met receive appear seem sound follow happen occur
    contain consist include extend convey echo invite encourage assure reassure introduce wish hope inquire enquire
    prompt need assist support explain describe elaborate summarize summarise recap restate reword reiterate
    paraphrase disregard ignore list search bring brought listen bid remind accept mean meant
    find found forget forgot forgotten discuss interrupt worry call excuse ramble correct admit put
    suggest enjoy blame misread misheard misunderstand misunderstood misspell mistype reciprocate nod smile
    chuckle exclaim observe affirm verify engage establish commence remain stay
    retype resend resent repost retry click tap display show shown view consider
    gather fetch retrieve bother trouble mind care tease
    commend pick skip turn catch caught realize realise notice wonder
    hesitate attempt hang

    detail information info content request topic subject point purpose matter issue problem thing step part way word
    phrase sentence text line tone manner input output feedback update effort patience understanding confusion
    misunderstanding mistake error delay inconvenience silence interruption kindness politeness courtesy agreement
    satisfaction confirmation readiness willingness availability opening closing repetition option
    best empathy substance lag inactivity rush rest
    query inquiry enquiry concern context instruction guidance advice suggestion tip summary overview example idea
    statement utterance expression gesture note sentiment wish regard encouragement reassurance
    humor humour pun quip sticker gif exclamation punctuation spelling wording format formatting
    keyboard button enter beginning middle outset minute while turn round attention presence promptness
    lifesaver mate buddy folks capability ability feeling fact
    mix hassle bother signal excitement enthusiasm surprise

    good great nice fine well lovely wonderful excellent fantastic brilliant amazing super terrific splendid neat sweet
    pleasant friendly warm kind polite cordial courteous casual informal formal cheerful enthusiastic professional
    neutral brief short quick fast speedy swift slow late long standard generic general usual routine customary
    specific particular meaningful substantive relevant notable significant important actual concrete personal new clear
    unclear vague helpful useful informative glad happy pleased delighted satisfied ready available online present
    active idle silent quiet virtual automated automatic empty blank unrelated mutual light funny amused amusing playful
    accidental right wrong exact absolute definite certain total completely incomplete gracious relaxed interesting
    garbled random stray sincere genuine gentle abrupt immediate momentary slight
    basic typical able willing unsure curious aware joking busy whole entire"""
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

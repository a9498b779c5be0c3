"""The English words in which a conversation speaks of itself."""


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

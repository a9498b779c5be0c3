import asyncio
import json
import threading
from dataclasses import dataclass
from decimal import Decimal

import boto3
import pytest
from botocore.client import ClientMeta
from botocore.stub import Stubber

from memory_lifecycle.agent import EXTRACTION_PROMPT, AwsError, Memory, Saved, ToolCall, Turn
from memory_lifecycle.agent.redaction import Guardrail
from memory_lifecycle.agent.turn import conversation

REFUND = ToolCall(name="refund", arguments={"order_id": "A-17", "amount": 12}, ok=True, side_effect=True)
LOOKUP = ToolCall(name="lookup", arguments={}, ok=True)
FAILURE = ToolCall(name="lookup", arguments={}, ok=False, error="timed out")
NOTE = "Prefers e-mail."


def turn(**changes):
    said = {"user_message": "I am Ana, write to ana@example.com.", "reply": "Done, Ana."}
    return Turn(**{"actor_id": "u1", "session_id": "u1-chat", "outcome": "reply", "delivered": True} | said | changes)


def written(site, actor="u1"):
    items = [item["conversational"] for event in site.memory.events if event.actor == actor for item in event.payload]
    return [(item["role"], item["content"]["text"]) for item in items]


@pytest.fixture
def memory(site, session):
    return Memory(site.memory.id, session, shared_actor="everyone", guardrail=("sandbox", "1"))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"outcome": "handoff"}, "handoff"),
        ({"outcome": "fallback"}, "fallback"),
        ({"outcome": "silence"}, "silence"),
        ({"reply": " \n"}, "silence"),
        ({"delivered": False}, "undelivered"),
    ],
)
def test_only_a_delivered_reply_passes_however_notable(site, memory, changes, reason):
    assert memory.save(turn(memory_note=NOTE, tool_calls=[REFUND], **changes)) == Saved(False, reason)
    assert site.sandbox.calls == []


@pytest.mark.parametrize("note", [None, " ", "null", "None.", "N/A"])
def test_a_routine_turn_is_not_kept(site, memory, note):
    assert memory.save(turn(memory_note=note, tool_calls=[LOOKUP])) == Saved(False, "nothing_to_keep")
    assert site.sandbox.calls == []


def test_a_note_alone_stays_personal(site, memory):
    assert memory.save(turn(memory_note=NOTE)) == Saved(True, "memory_note")
    assert written(site)[1:] == [("ASSISTANT", "Done, Ana."), ("USER", f"About the user: {NOTE}")]
    assert [call.operation for call in site.sandbox.calls] == ["CreateEvent"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"tool_calls": [REFUND]}, "side_effect"),
        ({"tool_calls": [LOOKUP, FAILURE]}, "tool_failure"),
        ({"notable_execution": True}, "notable_execution"),
    ],
)
def test_experience_is_shared_without_its_user(site, memory, changes, reason):
    assert memory.save(turn(memory_note=NOTE, **changes)) == Saved(True, reason, "anonymised")
    own, shared = site.memory.events
    assert written(site, "everyone")[0] == ("USER", "I am {NAME}, write to {EMAIL}.")
    for personal in ("u1", "Ana", "ana@example.com", NOTE):
        assert (personal in repr(own), personal in repr(shared)) == (True, False)


def test_nothing_is_shared_without_a_shared_actor(site, session):
    assert Memory(site.memory.id, session).save(turn(tool_calls=[REFUND])) == Saved(True, "side_effect")
    assert len(site.memory.events) == 1


def test_tool_calls_go_in_with_their_true_outcome(site, memory):
    memory.save(turn(tool_calls=[FAILURE, REFUND]))
    assert written(site)[1:3] == [
        ("TOOL", '{"tool": "lookup", "arguments": {}, "outcome": "failed", "error": "timed out"}'),
        ("TOOL", '{"tool": "refund", "arguments": {"amount": 12}, "outcome": "ok"}'),
    ]


@dataclass
class Customer:
    phone: str


def test_arguments_are_redacted_at_every_depth(site, memory):
    dropped = dict.fromkeys(["userID", "last_name", "URL", "x-token", "phones", "image_b64", "searchQuery"], "secret")
    kept = {"note": "é" * 61, "price": Decimal("1.50"), "gift": None, "many": list(range(100))}
    nested = {"items": [dropped | {"size": "M"}], "customer": Customer("secret")}
    memory.save(turn(tool_calls=[ToolCall(name="order", arguments=dropped | kept | nested, ok=False, error="e" * 99)]))
    told = json.loads(written(site)[1][1])
    assert told["error"] == "e" * 60
    assert told["arguments"] == {
        "note": "é" * 60,
        "price": "1.50",
        "gift": None,
        "many": str(list(range(100)))[:60],
        "items": [{"size": "M"}],
        "customer": "<Customer>",
    }


def test_a_huge_turn_fits_one_event(site, session):
    Memory(site.memory.id, session).save(turn(reply="x " * 60_000, memory_note=NOTE, tool_calls=[REFUND] * 194))
    assert (len(written(site)), str(written(site)).count("refund")) == (100, 194)


@pytest.mark.parametrize(("letter", "fit"), [("x", 99_999), ("é", 49_999), ("茶", 33_333), ("🍵", 24_999)])
def test_a_message_is_cut_by_bytes_and_between_characters(site, session, letter, fit):
    Memory(site.memory.id, session).save(turn(reply="." + letter * 100_000, memory_note=letter * 100_000))
    _, (_, reply), (_, note) = written(site)
    assert reply == "." + letter * fit
    assert note == "About the user: " + letter * (99_984 // len(letter.encode()))


def test_half_an_emoji_does_not_stop_a_save(site, memory):
    memory.save(turn(user_message="Tea \ud83c", memory_note=NOTE))
    assert written(site)[0] == ("USER", "Tea ?")


def test_a_copy_that_anonymising_has_lengthened_still_fits(site, memory):
    assert memory.save(turn(reply="Ana 茶 " * 12_500, notable_execution=True)).shared == "anonymised"
    assert 99_997 < len(written(site, "everyone")[1][1].encode()) <= 100_000


@pytest.mark.parametrize("guardrail", [None, ("deleted", "1"), ("sandbox", "1")], ids=["none", "missing", "failing"])
def test_without_a_working_guardrail_only_a_placeholder_is_shared(site, session, guardrail):
    if guardrail == ("sandbox", "1"):
        site.sandbox.fail("ApplyGuardrail", "ThrottlingException")
    memory = Memory(site.memory.id, session, shared_actor="everyone", guardrail=guardrail)
    assert memory.save(turn(tool_calls=[REFUND])).shared == "placeholder"
    assert written(site, "everyone") == [("OTHER", "[withheld: this turn could not be anonymised]")]
    assert len(written(site)) == 3


def found(action, **more):
    entity = {"match": "Ana", "type": "NAME", "action": action} | more
    return {"assessments": [{"sensitiveInformationPolicy": {"piiEntities": [entity], "regexes": []}}]}


def usage(sensitive):
    others = ["topicPolicy", "contentPolicy", "wordPolicy", "contextualGroundingPolicy"]
    units = dict.fromkeys([*others, "sensitiveInformationPolicyFree"], 0) | {"sensitiveInformationPolicy": sensitive}
    return {"usage": {f"{name}Units": count for name, count in units.items()}}


@pytest.mark.parametrize(
    ("answer", "doubt"),
    [
        (found("BLOCKED") | {"action": "GUARDRAIL_INTERVENED", "outputs": [{"text": "Sorry."}]}, "blocked"),
        (found("NONE", detected=True), "is set to leave it"),
        (usage(0), "has no filter"),
        ({"guardrailCoverage": {"textCharacters": {"guarded": 1, "total": 3}}}, "only part"),
        (found("ANONYMIZED") | {"action": "GUARDRAIL_INTERVENED"}, "did not return each"),
    ],
)
def test_an_answer_that_does_not_vouch_for_the_text_is_a_failure(session, caplog, answer, doubt):
    client = session.client("bedrock-runtime")
    clean = {"action": "NONE", "outputs": [], "assessments": []} | usage(1)
    with Stubber(client) as stubber:
        stubber.add_response("apply_guardrail", clean)
        stubber.add_response("apply_guardrail", clean | answer)
        guardrail = Guardrail(client, "sandbox", "1")
        assert [guardrail.anonymise(["Hi"]), guardrail.anonymise(["Ana"])] == [["Hi"], None]
    assert doubt in caplog.text


def test_a_failed_save_names_no_user_and_can_be_repeated(site, memory):
    refunded = turn(tool_calls=[REFUND])
    site.sandbox.fail("CreateEvent", "AccessDeniedException", times=1)
    with pytest.raises(AwsError, match=r"^CreateEvent failed: AccessDeniedException$") as failure:
        memory.save(refunded)
    assert failure.value.__context__ is None

    memory.save(refunded)
    refused, repeated, shared = (call.params for call in site.sandbox.changing_calls())
    assert refused == repeated
    assert shared["clientToken"] != repeated["clientToken"]


def test_an_interrupted_turn_is_saved_before_the_interruption_goes_on(site, memory):
    arrived, released = threading.Event(), threading.Event()
    site.sandbox.before = lambda call: (arrived.set(), released.wait(30))

    async def interrupt():
        task = asyncio.create_task(memory.asave(turn(tool_calls=[REFUND])))
        await asyncio.to_thread(arrived.wait, 30)
        task.cancel()
        for _ in range(10):
            await asyncio.sleep(0)
        assert not task.done()
        released.set()
        with pytest.raises(asyncio.CancelledError):
            await task
        return [event.actor for event in site.memory.events]

    assert asyncio.run(interrupt()) == ["u1", "everyone"]


@pytest.fixture
def later_session(site, tmp_path):
    """A botocore that knows IngestData, which the pinned one does not."""

    def structure(**members):
        return {"type": "structure", "members": {name: {"shape": shape} for name, shape in members.items()}}

    request = structure(source="Source", contentTimestamp="Timestamp", actorId="ActorId", sessionId="SessionId")
    request["members"]["clientToken"] = {"shape": "String"}
    request["members"]["memoryId"] = {"shape": "MemoryId", "location": "uri", "locationName": "memoryId"}
    http = {"method": "POST", "requestUri": "/memories/{memoryId}/ingest"}
    shapes = {"Ingest": request, "Source": structure(inline="Inline"), "Inline": structure(payload="PayloadTypeList")}
    operations = {"IngestData": {"name": "IngestData", "http": http, "input": {"shape": "Ingest"}}}
    extras = tmp_path / "models/bedrock-agentcore/2024-02-28/service-2.sdk-extras.json"
    extras.parent.mkdir(parents=True)
    extras.write_text(json.dumps({"merge": {"operations": operations, "shapes": shapes}}))
    session = boto3.Session()
    session._loader.search_paths.append(str(tmp_path / "models"))
    return session


def test_a_refused_ingest_is_reported_and_never_becomes_an_event(site, later_session):
    sent = []
    later_session.events.register("before-send", lambda request, **_: sent.append(json.loads(request.body)))
    with pytest.raises(AwsError, match="IngestData failed: UnknownOperationException"):
        Memory(site.memory.id, later_session, ingest=True).save(turn(memory_note=NOTE))
    [request] = sent
    assert (request["actorId"], len(request["source"]["inline"]["payload"]), site.memory.events) == ("u1", 3, [])


@pytest.mark.parametrize("letter", ["x", '"', "茶", "🍵"])
@pytest.mark.parametrize("calls", [0, 97])
def test_a_whole_ingest_request_fits_and_its_short_messages_stay_whole(site, later_session, letter, calls):
    sent = []
    later_session.events.register("before-send", lambda request, **_: sent.append(request.body))
    said = {"user_message": letter * 90_000, "reply": letter * 60_000, "tool_calls": [REFUND] * calls}
    with pytest.raises(AwsError, match="UnknownOperationException"):  # the sandbox does not serve it
        Memory(site.memory.id, later_session, ingest=True).save(
            turn(actor_id="a" * 255, session_id="s" * 100, memory_note=NOTE, **said)
        )
    items = json.loads(sent[0])["source"]["inline"]["payload"]
    asked, *tools, reply, note = (item["conversational"]["content"]["text"] for item in items)
    assert 99_000 < len(sent[0]) <= 100_000
    assert (set(asked), asked, note) == ({letter}, reply, f"About the user: {NOTE}")
    assert [json.loads(tool)["tool"] for tool in tools] == ["refund"] * calls


def test_ingest_on_a_botocore_without_it_is_refused_at_once(site, session, monkeypatch):
    monkeypatch.setattr(ClientMeta, "method_to_api_mapping", {"create_event": "CreateEvent"})
    with pytest.raises(ValueError, match=r"botocore 1\.43\.98"):
        Memory(site.memory.id, session, ingest=True)


@pytest.mark.parametrize(
    "mistake",
    [
        {"notable_execution": "false"},
        {"memory_note": ["a"]},
        {"outcome": "ok"},
        {"actor_id": "ana@example.com"},
        {"session_id": ""},
        {"tool_calls": [{"name": "refund"}]},
    ],
)
def test_a_wrong_field_is_named(mistake):
    with pytest.raises((TypeError, ValueError), match=f"^{next(iter(mistake))} must"):
        turn(**mistake)


def test_no_user_can_write_as_the_shared_actor(memory):
    with pytest.raises(ValueError, match="is the shared actor"):
        memory.save(turn(actor_id="everyone", memory_note=NOTE))


@pytest.mark.parametrize(
    "arguments",
    [
        {"password": "hunter"},
        {"api_key": "hunter"},
        {"card_number": 4111111111111111},
        {"ssn": "078051120"},
        {"email": "hunter@example.com"},
        {"to": ["hunter@example.com"]},
        {"hunter@example.com": True},
        {"payment": {"number": 4111111111111111}},
        {"headers": {"Authorization": "hunter"}},
        {"body": '{"password": "hunter"}'},
        {"note": "x" * 45 + " 4111 1111 1111 1111"},
        {"call": "555 0780"},
        {"fields": [{"name": "password", "value": "hunter"}]},
        {"fill": {"selector": "#password", "text": "hunter"}},
        {"headers": [["Authorization", "Basic hunter"]]},
        {"userpass": "hunter"},
    ],
)
def test_our_own_screen_redacts_a_tool_call_too(arguments):
    call = ToolCall(
        name="pay", arguments=arguments | {"format": "pdf"}, ok=False, error="no mailbox hunter@example.com"
    )
    turn = Turn(
        actor_id="ana",
        session_id="s1",
        user_message="Pay.",
        reply="No.",
        outcome="reply",
        delivered=True,
        tool_calls=[call],
    )

    [written] = [message.text for message in conversation(turn) if message.role == "TOOL"]

    assert ([secret for secret in ("hunter", "4111", "0780") if secret in written], "pdf" in written) == ([], True)


@pytest.mark.parametrize("safeguard", ["language", "earlier history", "outside knowledge", "duplicates"])
def test_the_extraction_prompt_has_the_safeguards_of_the_one_that_it_replaces(safeguard):
    assert safeguard in EXTRACTION_PROMPT

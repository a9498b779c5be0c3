"""`review`: the queue of what waits for a person."""

from typing import Annotated

import typer

from memory_lifecycle.cli import options
from memory_lifecycle.cli.options import AnyTenant, AsJson, ConfigFile, Operator, TenantName
from memory_lifecycle.cli.output import print_json, print_table, say
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.governance import review

app = typer.Typer(help="Answer what waits for a person. No answer means keep.", no_args_is_help=True)

QuestionId = Annotated[str, typer.Argument(metavar="ID", help="The question's id, or its record's.")]


@app.command("list")
def list_questions(tenant: AnyTenant = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the open questions."""
    with options.each_tenant(config, tenant, review.pending) as found:
        if as_json:
            return print_json(found)
        rows = [(name, q.id, q.topic, q.record_id, q.detail, q.queued_at) for name, own in found.items() for q in own]
        return print_table("Waiting for review", ["tenant", "id", "topic", "record", "why", "since"], rows)


@app.command()
def show(question_id: QuestionId, tenant: TenantName, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Show a question with the text of its records."""
    tables, memory = Deployment.load(config).tenant(tenant)
    question = review.find(tables, question_id)
    texts, choices = review.texts(tables, memory, question), review.CHOICES[question.topic]
    if as_json:
        return print_json({"question": question, "texts": texts, "choices": choices})
    say(f"{question.id}: {question.detail}", "bold")
    for record_id, text in texts.items():
        say(f"\n{record_id}{'' if record_id == question.record_id else ' (the newer record, which stays)'}", "dim")
        say(text)
    return say(f"\nTo answer: memory-lifecycle review answer --tenant {tenant} {question.id} {'|'.join(choices)}")


@app.command()
def answer(
    question_id: QuestionId,
    choice: Annotated[str, typer.Argument(help="keep or remove; for a plan, approve or reject.")],
    tenant: TenantName,
    operator: Operator = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question, or change the answer before a night has acted on it."""
    (tables, memory), run = Deployment.load(config).tenant(tenant), options.by_hand("review", operator)
    question = review.find(tables, question_id)
    review.answer(tables, memory, run, question, choice := choice.lower())
    if as_json:
        print_json({"question": question, "choice": choice, "operator": run.operator})
    else:
        say(f"{question.id}: {choice}, by {run.operator}. It takes effect in the next run.")

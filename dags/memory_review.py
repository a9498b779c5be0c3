"""
### Review

Asks a person about what the nightly run would not decide alone: sensitive records, doubtful conflicts, and plans over
their limit. It starts after a night that queued something, and never holds up a night.

Answer under **Required Actions**, or many at once under **Memory > Review**, which also shows the text. The console
sends its answers as a run of this DAG, whose `answer` task records them.
An answer takes effect in the next nightly run, and is audited with your name. If you answer within seconds of the
question, Airflow may drop the answer and ask again.

A run asks up to 200 questions, and none that another run still has open. One that nobody answers in seven days changes
nothing. It is asked again after the next night, as are those of a run that failed.

#### When a run is red

| The log says | Do |
|---|---|
| too late to keep, or has acted on the approval | A night acted on an earlier answer. `memory_restore` undoes it. |
| nothing waits for review | The record or the plan has changed since, so the answer has no effect. |
| has answered keep meanwhile | An earlier answer stands. To change it, use **Change an answer** under Review. |
| mode or disposal has changed | `remove` would not do what the question said. Answer it again. |
| The lake could not be reached | Fix access and clear the task: no answer is lost or counted twice. |
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.providers.standard.operators.hitl import HITLOperator
from airflow.sdk import DAG, task, task_group
from airflow.sdk.definitions.param import ParamsDict

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import REVIEW_QUEUE, TAGS, default_args, params_of, refusals_are_final


class Ask(HITLOperator):
    """Takes its wording and its options from a question's form."""

    template_fields = ("form",)

    def __init__(self, form: Any, **kwargs: Any) -> None:
        super().__init__(subject="Review", options=["keep"], response_timeout=timedelta(days=7), **kwargs)
        self.form = form

    def execute(self, context: Any) -> Any:
        self._fill_in()
        return super().execute(context)

    def execute_complete(self, context: Any, event: dict[str, Any]) -> Any:
        self._fill_in()
        return super().execute_complete(context, event)

    def _fill_in(self) -> None:
        for name in ("subject", "body", "options", "defaults"):
            setattr(self, name, self.form[name])


@task(show_return_value_in_logs=False)
@refusals_are_final
def collect() -> list[dict[str, Any]]:
    from memory_lifecycle.orchestration import review

    return review.collect()


@task
@refusals_are_final
def record(form: Any) -> None:
    from memory_lifecycle.orchestration import review

    review.record(form)


@task
@refusals_are_final
def answer() -> None:
    from memory_lifecycle.orchestration import review

    review.answer()


@task_group
def question(form: Any) -> None:
    Ask(form=form, task_id="ask") >> record(form)


with DAG(
    "memory_review",
    description="Ask a person about sensitive records, conflicts and large plans",
    doc_md=__doc__,
    schedule=[REVIEW_QUEUE],
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    is_paused_upon_creation=False,
    max_active_runs=64,  # a run that asks stays open for days, and must not keep out those that answer
    default_args=default_args(load_config()),
    tags=TAGS,
    params=ParamsDict(params_of("memory_review")),
) as dag:
    answer()
    question.expand(form=collect())

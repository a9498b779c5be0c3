import re
from pathlib import Path

from memory_lifecycle import agent, clock
from memory_lifecycle.usage.queries import Queries

PAGE = (Path(__file__).parents[2] / "docs/agent.md").read_text()
WITHOUT_RECIPES = re.sub(r"\n## Recipes\n.*?(?=\n## )", "", PAGE, flags=re.DOTALL)  # tests/frameworks runs those


def test_the_examples_run_and_do_what_the_page_says(site, session, logs, lines):
    home = site.add("The user lives in Porto.")
    site.add("When mail bounces, use the app.", kind="reflection", actor="everyone")
    names = {"MEMORY_ID": site.memory.id, "USAGE_LOG": logs, "LAKE": site.config.lake, "GUARDRAIL_ID": "sandbox"}
    for example in re.findall(r"```python\n(.*?)```", WITHOUT_RECIPES, re.DOTALL):
        exec(example, names)
    agent.flush()

    assert lines()[0]["record_ids"] == [home]
    assert "home town" in set(Queries(site.tables().lake).recent(site.memory.id, clock.now()).text)
    assert [event.actor for event in site.memory.events] == ["ana", "ana", "everyone"]
    assert names["lessons"] == ["When mail bounces, use the app."]
    assert list(names["answer"]) == agent.REPLY_SCHEMA["required"]


def test_the_page_lists_every_public_name():
    listed = PAGE.partition("## Public names")[2]
    assert [name for name in agent.__all__ if not re.search(rf"`{name}\b", listed)] == []

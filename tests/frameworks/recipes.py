"""The recipes of docs/agent.md, with models that repeat all that they were told. As a script, it serves one."""

import re
import sys
from pathlib import Path

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from strands.models import Model

PAGE = (Path(__file__).parents[2] / "docs/agent.md").read_text()
SECTION = PAGE.partition("\n## Recipes\n")[2].partition("\n## ")[0]
RECIPES = dict(re.findall(r"### ([^\n]+).*?```python\n(.*?)```", SECTION, re.DOTALL))


class Parrot(Model):
    update_config = structured_output = None

    def get_config(self):
        return {}

    async def stream(self, messages, *_, **__):
        yield {"messageStart": {"role": "assistant"}}
        yield {"contentBlockDelta": {"delta": {"text": " ".join(part["text"] for part in messages[-1]["content"])}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn"}}


MODELS = {
    "Strands": Parrot(),
    "LangGraph": RunnableLambda(lambda messages: AIMessage(" ".join(message.text for message in messages))),
}


def run(code, framework, memory_id, usage_log):
    names = {"__name__": "recipe", "MODEL": MODELS[framework], "MEMORY_ID": memory_id, "USAGE_LOG": usage_log}
    exec(code, names)
    return names


if __name__ == "__main__":
    framework, memory_id, usage_log, listener = sys.argv[1:]
    app = run(RECIPES[framework] + RECIPES["AgentCore Runtime"], framework, memory_id, usage_log)["app"]
    app.run(host="127.0.0.1", fd=int(listener))

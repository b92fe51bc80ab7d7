"""A LangGraph node that pauses while Holdpoint holds its action.

    python langgraph_interrupt.py THREAD

The first run asks, and exits. Once a person has decided, run it again to resume.
"""

import sys
from pathlib import Path
from typing import TypedDict

from holdpoint import Holdpoint
from langgraph.checkpoint.memory import InMemorySaver, PersistentDict
from langgraph.config import get_config
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict, total=False):
    bucket: str
    result: str


def purge(state: State) -> State:
    config = get_config()
    holdpoint = Holdpoint(session=config["configurable"]["thread_id"])
    call = ("purge_bucket", {"bucket": state["bucket"]})
    # It names this run of this node, and is the same after a resume.
    key = config["metadata"]["langgraph_checkpoint_ns"]

    # LangGraph runs the node from its start on each resume, and `ask` uses nothing up.
    outcome = holdpoint.ask(*call, key=key)
    while outcome.is_held:
        # What the graph is resumed with is ignored: only the portal can approve.
        interrupt(outcome.message)
        outcome = holdpoint.resume(*call, key=key)
    if not outcome.may_run:
        return {"result": outcome.message}
    try:
        print(f"Purging {state['bucket']}")
    except Exception:
        holdpoint.report(outcome, "failed")
        raise
    holdpoint.report(outcome, "succeeded")
    return {"result": "Purged."}


def open_checkpointer(folder: Path) -> InMemorySaver:
    """Any checkpointer that outlives the process will do. This one needs no other package."""
    folder.mkdir(exist_ok=True)
    files = (folder / name for name in ("checkpoints", "writes", "blobs"))

    def store(*defaults):
        file = next(files)
        kept = PersistentDict(*defaults, filename=str(file))
        if file.exists():
            kept.load()
        return kept

    return InMemorySaver(factory=store)


thread = sys.argv[1]
config = {"configurable": {"thread_id": thread}}
checkpointer = open_checkpointer(Path.home() / f"{thread}.checkpoints")
with checkpointer:
    builder = StateGraph(State).add_node(purge).add_edge(START, "purge")
    graph = builder.compile(checkpointer=checkpointer)
    is_paused = graph.get_state(config).interrupts
    state = graph.invoke(Command(resume=True) if is_paused else {"bucket": "logs"}, config)
    print(state["__interrupt__"][0].value if "__interrupt__" in state else state["result"])

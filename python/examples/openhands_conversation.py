"""An OpenHands SDK conversation whose every tool call goes through Holdpoint's hook.

    python openhands_conversation.py "TASK"

First connect OpenHands on this machine, with the line from the portal's Gates page. Set LLM_MODEL
and LLM_API_KEY, and LLM_BASE_URL if the model needs it.
"""

import os
import sys

from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk.hooks import HookConfig
from openhands.tools.terminal import TerminalTool

workspace = os.getcwd()

# A Conversation reads no hooks.json by itself. This reads the workspace's, or else the user's.
hook_config = HookConfig.load(working_dir=workspace)
# With no such file it is empty, and every action would run ungoverned.
commands = [hook.command for entry in hook_config.pre_tool_use for hook in entry.hooks]
if not any(" hook openhands" in command for command in commands):
    sys.exit("Holdpoint's hook is not installed. Run the connect line for OpenHands first.")

llm = LLM(
    model=os.environ["LLM_MODEL"],
    api_key=os.environ["LLM_API_KEY"],
    base_url=os.environ.get("LLM_BASE_URL"),
)
agent = Agent(llm=llm, tools=[Tool(name=TerminalTool.name)])
conversation = Conversation(agent=agent, workspace=workspace, hook_config=hook_config)
conversation.send_message(sys.argv[1])
conversation.run()

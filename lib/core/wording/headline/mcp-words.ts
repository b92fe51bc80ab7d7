// Words for what the MCP proxy asks, and for tools whose arguments say more than their names.
import { textAt, valueAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";
import { CHANGED_TOOLS, MCP_NAMESPACE } from "@/lib/core/protocol/mcp-proxy";
import { argumentsOf } from "../other-arguments";
import { detail, named, type Phrase, say, type Show, things } from "./phrase";

/** Null for any other action. */
export function changedToolsWords(envelope: ExactObject, show: Show): Phrase | null {
  if (textAt(envelope, "action", "ability") !== `${MCP_NAMESPACE}/${CHANGED_TOOLS}`) return null;
  const server = textAt(envelope, "params", "server");
  const tools = valueAt(envelope, "params", "tools");
  if (server === null) return null;
  const names = isExactObject(tools) ? Object.keys(tools) : null;
  const changes = names?.length === 1 ? "a change" : "changes";
  const owner = things("MCP server", [server], show);
  return say`Accept ${changes} to ${things("tool", names, show)} of ${owner}`;
}

/** For a `move_file` that has these two arguments and no other. */
export function moveWords(name: string, envelope: ExactObject, show: Show): Phrase | null {
  const source = textAt(envelope, "params", "source");
  const destination = textAt(envelope, "params", "destination");
  const hasOthers = argumentsOf(envelope).some(([key]) => !/^(source|destination|cwd)$/.test(key));
  if (name !== "move_file" || !source || !destination || hasOthers) return null;
  return say`Move ${named([source], "a file or folder", show)}${detail(` to ${show(destination)}`)}`;
}

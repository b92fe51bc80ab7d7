// What a server says of its tools, and the file of those definitions that have been accepted.
import { dirname, join } from "node:path";
import { readJsonFile } from "@/lib/agent/hook/json-file";
import { isRecord, jsonOf, membersOf } from "@/lib/agent/sdk/json";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import { OperatorError } from "@/lib/core/base/errors";
import type { ToolCall } from "@/lib/core/pricing/tools/tool-call";
import { makePrivateFolder, replacePrivateFile } from "@/lib/core/system/private-files";
import { withoutMarks } from "./long-numbers";

export type Definition = { name: string } & Record<string, unknown>;
export type Hints = NonNullable<ToolCall["annotations"]>;

const PARTS = ["name", "title", "description", "annotations", "inputSchema", "outputSchema"];
const REMEDY = "remove it, to trust the server's tools as they are now";

/** The tools in a reply to `tools/list`. */
export function definitionsIn(result: unknown): Definition[] {
  const { tools } = membersOf(result);
  return (Array.isArray(tools) ? tools : []).filter(isDefinition).map((tool) => {
    const parts = Object.fromEntries(PARTS.map((part) => [part, tool[part]]));
    return JSON.parse(withoutMarks(JSON.stringify(parts))) as Definition;
  });
}

function isDefinition(value: unknown): value is Definition {
  return isRecord(value) && typeof value.name === "string";
}

/** Each hint at the worst that any version gave, so that no change makes a call cheaper. */
export function strictestHints(versions: Definition[]): Hints {
  const hints: Hints = {};
  const worstValues = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };
  for (const [hint, worst] of Object.entries(worstValues) as [keyof Hints, boolean][]) {
    const given = versions.map(({ annotations }) => membersOf(annotations)[hint]);
    if (given.includes(worst)) hints[hint] = worst;
    else if (given.includes(!worst)) hints[hint] = !worst;
  }
  return hints;
}

/** For a reviewer to compare, line by line. */
export function definitionText(definition: Definition): string {
  return PARTS.filter((part) => part !== "name" && definition[part] !== undefined)
    .map((part) => {
      const sorted: unknown = JSON.parse(jsonOf(definition[part]));
      const isProse = part === "description" && typeof sorted === "string";
      // Indented, so that a description's own lines cannot pass for another part.
      const text = isProse ? sorted.replaceAll("\n", "\n  ") : JSON.stringify(sorted, null, 2);
      return `${part}: ${text}`;
    })
    .join("\n");
}

/** It is read afresh each time, since every client on the machine runs a proxy of its own. */
export class AcceptedTools {
  readonly #path: string;

  constructor(server: string) {
    this.#path = join(configFolder(), "mcp", `${server}.json`);
  }

  /** Every accepted version of every tool, the oldest first. */
  read(): Definition[] {
    const file = readJsonFile(this.#path, REMEDY);
    if (file === null) return [];
    if (Array.isArray(file.tools) && file.tools.every(isDefinition)) return file.tools;
    throw new OperatorError(`${this.#path} has no list of tools: ${REMEDY}.`);
  }

  async prepare(): Promise<void> {
    await makePrivateFolder(dirname(this.#path), "The folder");
    this.read();
  }

  async add(definitions: Definition[]): Promise<void> {
    if (definitions.length === 0) return;
    const tools = [...this.read(), ...definitions];
    await replacePrivateFile(this.#path, `${JSON.stringify({ tools }, null, 2)}\n`);
  }
}

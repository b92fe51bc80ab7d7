// Prices the tools that are built into agents. Each adapter has a table of its own, which it makes
// from the pricers here.
import type { FileAccess, Pricer, Pricers, ToolTable } from "@/lib/core/agents/adapter";
import { type Agent, agents, findAgent } from "@/lib/core/agents/registry";
import { quoteWord } from "@/lib/core/base/shell-words";
import { type Effect, effect, unknown } from "../effect";
import { laterInputEffects } from "../later-input";
import { patchSteps } from "../patch";
import type { Place } from "../price";
import { priceCommand } from "../price-command";
import { among } from "../word-list";
import { asEffect, gateFilesIn, onFile, onText, onUrl, revisionsIn, unreadable } from "./effects";
import { fileArguments } from "./file-arguments";
import type { Arguments } from "./tool-call";

const PATH_KEYS = ["file_path", "notebook_path", "filePath", "path", "dir_path"];

export const unknownTool: Pricer = opaque("Holdpoint does not know what this tool does.");

const PRICERS: Pricers = {
  shell,
  shellWithUnseenInput,
  file,
  fileAt: (key, access) => (input, place) => [
    onFile(access, input[key], place, revisionsIn(input)),
  ],
  patch,
  visit: ({ url }, place) => onUrl(url, place),
  outboundRead: () => [effect("query")],
  conversation: () => [
    effect("read", "none", {
      why: "It touches only the conversation, or starts work that is itself governed.",
    }),
  ],
  opaque,
  unknownTool,
  gateFilesRead,
  readResource: (input, place) => [effect("read"), ...gateFilesRead(input, place)],
};

/** Agent frameworks have taken over this one name, and mean a shell by it. */
const EVERY_AGENT: ToolTable = [["Bash", shell]];

/** Each is made when first needed, since a hook needs only its own agent's. */
const TABLES = new Map<Agent, ToolTable>();

/** The pricer of a tool that is built into the agent with this namespace. */
export function builtInPricer(namespace: string, tool: string): Pricer | undefined {
  const agent = findAgent(namespace);
  return pricerIn([...(agent ? tableOf(agent) : []), ...EVERY_AGENT], tool);
}

/** The pricer that a `toolMap` means by a name, which may be any agent's. */
export function mappedPricer(tool: string): Pricer | undefined {
  return pricerIn([...EVERY_AGENT, ...agents.flatMap(tableOf)], tool);
}

function tableOf(agent: Agent): ToolTable {
  const table = TABLES.get(agent) ?? agent.tools.table(PRICERS);
  TABLES.set(agent, table);
  return table;
}

function pricerIn(table: ToolTable, tool: string): Pricer | undefined {
  return table.find(([names]) => among(names, tool))?.[1];
}

function shell({ command }: Arguments, place: Place): Effect[] {
  return [typeof command === "string" ? asEffect(priceCommand(command, place)) : unreadable()];
}

export function shellWithUnseenInput({ command }: Arguments, place: Place): Effect[] {
  if (typeof command !== "string") return [unreadable()];
  const price = priceCommand(command, place);
  return [asEffect(price), ...laterInputEffects(command, price)];
}

function file(access: FileAccess): Pricer {
  return (input, place) => {
    // Every spelling that is there counts, since which of them the tool reads is not known.
    const paths: unknown[] = PATH_KEYS.flatMap((key) => input[key] ?? []);
    if (paths.length === 0) {
      if (access === "write" || access === "edit") return [unreadable()];
      paths.push(".");
    }
    return paths.map((path) => onFile(access, path, place, revisionsIn(input)));
  };
}

function patch({ patch: text }: Arguments, place: Place): Effect[] {
  const steps = typeof text === "string" ? patchSteps(text) : [];
  if (steps.length === 0) return [unreadable()];
  return steps.map((step) =>
    "words" in step
      ? onText(step.words.map(quoteWord).join(" "), place)
      : onFile(step.access, step.path, place, step.revisions),
  );
}

function gateFilesRead(input: Arguments, place: Place): Effect[] {
  return [
    ...gateFilesIn(input, "read", place),
    ...fileArguments(["read", "file"], input, place).effects,
  ];
}

function opaque(why: string): Pricer {
  return (input, place) => [unknown("unknown_tool", why), ...gateFilesIn(input, "edit", place)];
}

// The hook after a call is another process than the one before it, which leaves it a note of each
// call that was approved, granted or refused. A note holds the portal's ids and two hashes.
//
// Its name is `mark.fingerprint.expiry.pid`. The installed line looks for the mark in the event, and
// the fingerprint lets an allowed call find an older note of its own with no hash function.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { jsonOf } from "@/lib/agent/sdk/json";
import type { Outcome } from "@/lib/agent/sdk/outcome";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import type { Fields, HookCall } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { NOTES_FOLDER } from "@/lib/core/agents/shared/after-line";
import { conversationFile } from "./conversation";
import { machine } from "./machine";

export interface SeenCall {
  event: Fields;
  call: HookCall;
  /** The agent that makes the call, and the one in whose settings this hook stands. */
  agent: Agent;
  owner: Agent;
}

interface Note {
  /** The hashes of what the call is known by, and of what it does. */
  identity: string;
  essence: string;
  holdId: string | null;
  decisionId: string;
  mayRun: boolean;
}

export type AwaitedCall = Pick<Note, "holdId" | "decisionId" | "mayRun"> & { differs: boolean };

/**
 * A refused call seldom runs, so its note is seldom taken. With no id, a note starts the client after
 * each call of its session, so it is kept for less long.
 */
const KEPT_MINUTES = {
  byId: { permitted: 24 * 60, refused: 60 },
  byInput: { permitted: 60, refused: 2 },
};
const MOST_NOTES = 200;
/** Over 100,000 calls. */
const PERMITTED_LIST_BYTES = 1024 * 1024;

export function awaitedFolder(): string {
  return join(configFolder(), NOTES_FOLDER);
}

/** Call it for every call that is judged, so that no note passes to a later call like its own. */
export function noteOutcome(seen: SeenCall, outcome: Outcome): void {
  try {
    const { mayRun, decisionId, holdId, status, grant } = outcome;
    const isAwaited = decisionId !== null && (status !== "allowed" || grant !== undefined);
    const isById = idOf(seen) !== undefined;
    const others = sweep(seen);
    if (isById && !isAwaited && others.length === 0) return;

    const identity = identityOf(seen);
    const prefix = prefixOf(seen, identity);
    if (!isById && mayRun) listAsPermitted(seen, prefix);
    // With no id, an earlier call of the same input may still be running.
    if (isById || !isAwaited) {
      for (const name of others.filter((one) => one.startsWith(prefix))) remove(seen, name);
    }
    if (!isAwaited) return;

    const minutes = KEPT_MINUTES[isById ? "byId" : "byInput"][mayRun ? "permitted" : "refused"];
    const name = `${prefix}${Date.now() + minutes * 60_000}.${process.pid}`;
    const hashes = { identity: machine.sha256(identity), essence: essenceOf(seen) };
    write(seen, name, { ...hashes, holdId, decisionId, mayRun });
  } catch {
    // The verdict stands, and the call has no result.
  }
}

/** Gives each note once. Of several for the same input, it is the latest that was permitted. */
export function takeAwaitedCall(seen: SeenCall): AwaitedCall | null {
  const identity = identityOf(seen);
  const prefix = prefixOf(seen, identity);
  const names = latestFirst(seen).filter((name) => name.startsWith(prefix));
  for (const name of names) {
    const file = join(folderOf(seen), name);
    try {
      const note = JSON.parse(readFileSync(file, "utf8")) as Note;
      if (note.identity !== machine.sha256(identity)) continue;
      unlinkSync(file);
      // With no id, this may be the end of a twin that was permitted, and not of the refused call.
      if (!note.mayRun && idOf(seen) === undefined && wasPermitted(seen, prefix)) return null;
      return { ...note, differs: note.essence !== essenceOf(seen) };
    } catch {
      // Another hook has taken it.
    }
  }
  return null;
}

function idOf({ agent, event }: SeenCall): string | undefined {
  return agent.results.ids?.of(event);
}

function identityOf(seen: SeenCall): string {
  const { session, tool, input } = seen.call;
  return textOf([session, idOf(seen) ?? [tool, input]]);
}

function essenceOf({ agent, call }: SeenCall): string {
  return machine.sha256(textOf(agent.results.ids?.essence(call)));
}

/** With sorted keys, and 1.0 as 1, since only one of a call's events may be parsed exactly. */
function textOf(value: unknown): string {
  return JSON.stringify(JSON.parse(jsonOf(value)));
}

function prefixOf(seen: SeenCall, identity: string): string {
  // JSON writes these characters as they are, so the shell finds them in the event.
  const mark = /[\w-]{1,100}/.exec(idOf(seen) ?? seen.call.session)?.[0] ?? "_";
  return `${mark}.${fingerprintOf(identity)}.`;
}

/** FNV-1a. Two calls that share one can cost a result, but never get a wrong one. */
function fingerprintOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

function folderOf({ owner }: SeenCall): string {
  return join(awaitedFolder(), owner.name);
}

function expiryOf(name: string): number {
  return Number(name.split(".")[2]) || 0;
}

function latestFirst(seen: SeenCall): string[] {
  if (!statSync(folderOf(seen), { throwIfNoEntry: false })) return [];
  return readdirSync(folderOf(seen)).sort((one, other) => expiryOf(other) - expiryOf(one));
}

/** Removes the notes that have expired or are too many, and gives the names of the rest. */
function sweep(seen: SeenCall): string[] {
  const names = latestFirst(seen);
  const kept = names.filter((name) => expiryOf(name) > Date.now()).slice(0, MOST_NOTES - 1);
  for (const name of names.slice(kept.length)) remove(seen, name);
  return kept;
}

function remove(seen: SeenCall, name: string): void {
  rmSync(join(folderOf(seen), name), { force: true });
}

function write(seen: SeenCall, name: string, note: Note): void {
  const file = join(folderOf(seen), name);
  // Its name has the same expiry, in case this process is killed, and no event has its mark.
  const draft = join(folderOf(seen), `~${name}`);
  mkdirSync(folderOf(seen), { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify(note), { mode: 0o600 });
  renameSync(draft, file);
}

function listAsPermitted({ call }: SeenCall, prefix: string): void {
  const file = conversationFile(call.session, "permitted");
  if (!isListFull(file)) appendFileSync(file, prefix.slice(-9), { mode: 0o600 });
}

/** True in any doubt. */
function wasPermitted({ call }: SeenCall, prefix: string): boolean {
  const file = conversationFile(call.session, "permitted");
  return isListFull(file) || machine.read(file).text.includes(prefix.slice(-9));
}

function isListFull(file: string): boolean {
  return (statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= PERMITTED_LIST_BYTES;
}

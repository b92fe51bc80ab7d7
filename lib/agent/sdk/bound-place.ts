// Whether a call may mean something else in another folder, or on another machine. Its approval is
// then good only where it was asked. A tool's code cannot be seen, so any sign of that counts.
import { nameWords } from "@/lib/core/pricing/languages/store-effect";
import { builtInPricer } from "@/lib/core/pricing/tools/built-in-tools";
import type { ToolPrice } from "@/lib/core/pricing/tools/price-tool";
import {
  type AgentCall,
  argumentsOf,
  isWrappedMcp,
  stringsIn,
} from "@/lib/core/pricing/tools/tool-call";
import { among } from "@/lib/core/pricing/word-list";
import { isRecord } from "./json";
import type { Envelope } from "./wire";

/** In the name of a tool or of an argument, each speaks of files, programs or this machine. */
const LOCAL_WORDS = `
  file filename filepath filesystem fs path pathname dir directory directories folder cwd workdir
  workspace worktree local disk glob attachment attach upload download import export save output
  src source dest dst destination read write edit editor patch copy cp mv rm mkdir chmod notebook
  archive zip unzip extract backup restore dump config manifest
  command cmd arg argument argv shell bash sh powershell terminal script program exec execute eval
  run python node npm make build test install deploy migrate migration apply
  git repo repository branch commit checkout push stash rebase merge
  process pid kill restart reboot shutdown docker compose container kubectl helm terraform sqlite
  browser`;
/** Text for people, in which a slash or a dot is seldom part of a path. */
const PROSE_KEYS = "body text message subject title description note reason comment summary";
/** Names with dots in them. */
const DOTTED_KEYS = "email domain host hostname table version";

const THIS_MACHINE = /\b(localhost|127(\.\d+){3}|0\.0\.0\.0)\b|\[::1\]|\b(file|unix|sqlite3?):/i;
const WEB_OR_MAIL_ADDRESS = /^https?:\/\/|^[^/\\@]+@[^/\\@]+$/i;
const PLAIN_PATH = /^(\.{1,2}|~)?[/\\].|^(\.{1,2}|~)$/;
const POSSIBLE_PATH = /[/\\]|\.[a-z]\w*$/i;

/** A place that is not bound is still reported, but none of it in `params`, which always binds. */
export function withPlaceBinding(envelope: Envelope, call: AgentCall, price: ToolPrice): Envelope {
  if (bindsPlace(call, price)) return envelope;
  const { cwd, ...params } = envelope.params ?? {};
  return { ...envelope, params, context: { ...envelope.context, cwd, binds_place: false } };
}

function bindsPlace(call: AgentCall, price: ToolPrice): boolean {
  const isBuiltIn = !isWrappedMcp(call) && builtInPricer(call.namespace, call.tool) !== undefined;
  const isLikeLocalTool = price.pricedAs !== undefined && price.pricedAs !== "WebFetch";
  if (isBuiltIn || isLikeLocalTool || price.target.kind === "file") return true;
  const input = argumentsOf(call);
  if (["command", "cwd", "working_dir"].some((key) => key in input)) return true;
  if (call.bindsPlace !== undefined) return call.bindsPlace !== false;
  const keys = keysIn(input);
  // With no arguments, a tool can only act on what is around it.
  return (
    keys.length === 0 ||
    [call.tool, ...keys].flatMap(nameWords).some(isLocalWord) ||
    keys.some((key) => mayNamePath("", key)) ||
    stringsIn(input).some(([key, text]) => mayNamePath(key, text))
  );
}

function isLocalWord(word: string): boolean {
  return (
    word !== "" &&
    (among(LOCAL_WORDS, word) || among(LOCAL_WORDS, word.replace(/(?<=ch|ss)es$|s$/, "")))
  );
}

function keysIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, member]) => [key, ...keysIn(member)]);
}

function mayNamePath(key: string, text: string): boolean {
  if (THIS_MACHINE.test(text)) return true;
  const subject = nameWords(key).at(-1) ?? "";
  const isExplained = subject !== "" && among(`${PROSE_KEYS} ${DOTTED_KEYS}`, subject);
  const path = isExplained ? PLAIN_PATH : POSSIBLE_PATH;
  return text
    .split(/[\s"'`,;()<>]+/)
    .some((word) => !WEB_OR_MAIL_ADDRESS.test(word) && (PLAIN_PATH.test(word) || path.test(word)));
}

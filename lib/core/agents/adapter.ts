// All that Holdpoint knows about one coding agent. An adapter is pure, and imports no shell parser,
// because the hook, the portal's pricing and the pages all read it. It reaches the agent's machine
// through `Machine`, and the pricing of commands and files through `Pricers`.
import type { ResultStatus } from "@/lib/core/protocol/result-statuses";
import type { Effect } from "../pricing/effect";
import type { Place } from "../pricing/price";

export type Fields = Record<string, unknown>;

export interface AgentAdapter<Name extends string = string> {
  /** As in `connect --agent`. It is also the namespace of the agent's calls. */
  name: Name;
  title: string;
  /** What a person must know before they rely on it. `connect` and its dialog say it. */
  caveat?: string;
  hook: HookProtocol;
  results: Results;
  settings: HookSettings;
  protects: Protected;
  tools: Tools;
  program: Program;
  /** What the portal's connect dialog offers for it. */
  choices: ConnectChoice[];
}

export interface User {
  home: string;
  variables: Record<string, string | undefined>;
}

/** The machine that the agent runs on. Nothing here changes it. */
export interface Machine extends User {
  /** An absolute path. With no parts, it is the current folder. */
  resolve(...parts: string[]): string;
  realPath(path: string): string;
  exists(path: string): boolean;
  repositoryOf(folder: string): string | null;
  /** In hex. */
  sha256(text: string): string;
  /** Throws if the file is there, but cannot be read. */
  read(path: string): SettingsFile;
  /** A file's lines from the last back, within its last `bytes`. None for what is no file. */
  linesFromEnd(path: string, bytes: number): Iterable<string>;
}

export interface SettingsFile {
  path: string;
  /** Empty if there is no such file. */
  text: string;
}

/** How the agent asks its hook, and how it is answered. */
export interface HookProtocol {
  /** Throws for anything but the event before a tool call, and that blocks the call. */
  readCall(event: Fields, machine: Machine): HookCall;
  /** The hook's output. It exits 0 if the call may run and 2 if not, with the line on standard error. */
  answer(verdict: Verdict): string;
  /** What it must be given on standard error in place of the line itself. */
  errorLine?(line: string): string;
  /** Its shell keeps its folder between calls, and does not report it, so the hook remembers. */
  hasLastingShell?: boolean;
  /** As `install` sets it up, it refuses a call whose hook times out. If not, the hook ends first. */
  blocksOnTimeout?: boolean;
  whileHeld?: WhileHeld;
  ownPrompt?: OwnPrompt;
  deferral?: Deferral;
  guest?: Guest;
  /**
   * What the developer asked for, in the turn that makes this call. It is asked only for a call
   * that is held. Null if the event leads to none, and undefined if that may not be written yet.
   */
  readRequest?(event: Fields, machine: Machine): string | null | undefined;
  /** The text that an earlier call of the conversation returned. Undefined if it is not written. */
  readResult?(event: Fields, callId: string, machine: Machine): string | undefined;
}

/** Most agents signal their hook on Ctrl-C, and show nothing that it says until it ends. */
export interface WhileHeld {
  /** On Ctrl-C it kills the hook with no warning, so another process withdraws the hold. */
  isKilledOutright?: boolean;
  /** For an agent that tells its hook nothing when the developer stops the call. */
  isCancelled?(event: Fields, machine: Machine): boolean;
  /** Output that shows the developer this line at once. */
  progress?(line: string): string;
}

/**
 * For an agent that also runs the hooks in another's settings. That other agent's hook then reads,
 * prices and answers the call through this adapter, with its own credential. It passes the call on
 * unasked once this agent's own hook is known to get it too.
 */
export interface Guest {
  /** The name of the agent whose hooks it runs. */
  of: string;
  /** Whether this event, given to that agent's hook, came from this agent. */
  isCaller(event: Fields, machine: Machine): boolean;
  /** The session, where the two hooks' calls may have different ones. */
  sessionOf?(event: Fields): string;
}

/** For an agent that can end its run before a held call, and asks about it again when resumed. */
export interface Deferral {
  /** False in any doubt, since an agent that ignores the answer may run the call. */
  isHonoured(event: Fields, machine: Machine): boolean;
  /** The hook's output, with which it exits 0. */
  answer(line: string): string;
}

export interface HookCall {
  /** As `readResult` takes it. */
  id?: string;
  tool: string;
  input: Fields;
  session: string;
  cwd?: string;
  project?: string;
  /** The kind of sub-agent that calls. */
  role?: string;
  /** Asks for a person, whatever the price. */
  holdReason?: string;
  /** The agent may ask about a part of this call again, in a call that `repeats` the same values. */
  foretells?: unknown[];
  /** It needs no second approval, if a person has just approved the call that foretold it. */
  repeats?: unknown[];
  /** A lasting shell starts afresh for this call. */
  resetsShell?: boolean;
  /** A lasting shell goes to this folder for this call, and stays there. */
  shellFolder?: string;
}

export interface Verdict {
  mayRun: boolean;
  /** The outcome's message, made safe for a terminal. */
  line: string;
  /** Whether a person approved the call, and was shown all of it. A grant's use is `whole`. */
  approval: "none" | "partial" | "whole";
  /** The agent and the developer should see the line. False for a call that is simply allowed. */
  isShown: boolean;
}

/** For an agent that may ask the developer again after an approval, and asks its hook first. */
export interface OwnPrompt {
  isPrompt(event: Fields): boolean;
  /** What a call's event and its prompt's have in common. Null if no approval answers it. */
  identify(event: Fields): unknown[] | null;
  /** The answer that spares the developer the prompt. */
  granted: string;
}

/**
 * How the agent tells its hook what became of a call. `readCall` reads that event too, once its
 * name is taken out. `settings.install` adds the line that `afterLine` makes.
 */
export interface Results {
  /** Never true of an event before a call, since the hook then exits 0. */
  isAfter(event: Fields): boolean;
  /** Null if its calls have no id. One is then known by its input, so a change to that is lost. */
  ids: {
    /** It is the same in a call's two events. */
    of(event: Fields): string | undefined;
    /** What a call does, without whatever the agent itself may change between those events. */
    essence(call: HookCall): unknown;
  } | null;
  /** Null if the event says that the call never ran. */
  readEnding(event: Fields, call: HookCall): Ending | null;
  /** For a file that holds our hook. Without this part, the hook still governs. */
  isInstalledIn(file: SettingsFile, machine: Machine): boolean;
}

export interface Ending {
  /** Never taken from text that the command could have printed. */
  status: ResultStatus;
  exitCode?: number;
  /** As the event has it. It counts only if it is a number. */
  durationMs?: unknown;
  /** Text, or else JSON. Only its hash leaves the machine. */
  output?: unknown;
  /** The agent may send this event for a call that it stopped, so it is no proof of a run. */
  mayNotHaveRun?: boolean;
}

/** Where the hook is installed. Files come and go as text, since not every agent's are JSON. */
export interface HookSettings {
  userFile(user: User): string;
  /** Relative to the project. The first is the one that `connect --project` writes to. */
  projectFiles: [string, ...string[]];
  managedFiles: string[];
  /** Of the managed, the project's and the user's files, the agent reads only the first it finds. */
  readsOneFile?: boolean;
  /** Files that `connect` must write to, beside the one that it was asked for. */
  moreFiles?(machine: Machine): string[];
  /** Where the output of `connect --managed` goes. */
  fleetAdvice: string;

  /** The file's new text. An earlier hook of ours is replaced, and all else stays. */
  install(file: SettingsFile, hook: NewHook): string;
  /** The file's new text. A file that is left empty, or as `{}`, is removed. */
  uninstall(file: SettingsFile): string;
  hooksIn(file: SettingsFile): InstalledHook[];
  /** A setting that `install` adds beside the hook. `disconnect` removes it if `connect` set it. */
  extraSetting?: {
    isIn(file: SettingsFile): boolean;
    remove(file: SettingsFile): string;
    /** What `connect` says when it sets it. */
    notice: string;
  };
  /** For an agent that runs a hook only if another file says that it is trusted. */
  trust?: {
    file(user: User): string;
    /** That file's new text, now that a file of hooks has gone from `before` to `after`. */
    follow(file: SettingsFile, before: SettingsFile, after: SettingsFile, machine: Machine): string;
  };
  selfReport?: SelfReport;

  /** Those of our hooks that the agent would run if it were started in this folder, sound or not. */
  activeHooks(folder: string, machine: Machine): InstalledHook[];
  /** What `doctor` says, beside the faults of each hook. */
  examine(found: FoundSettings, machine: Machine): Findings;
}

/** How the agent's own program is asked whether it would run the hook, in lines of JSON. */
export interface SelfReport {
  args: string[];
  requests(folder: string): Fields[];
  /** Null for a line that is not the answer. */
  problemsIn(reply: Fields): string[] | null;
}

export interface NewHook {
  /** It exits 127 or 1 if Node or the client is gone, and the adapter must make that block. */
  command: string;
  /** The client's file, which the command runs. */
  client?: string;
  timeoutSeconds: number;
  portalUrl?: string;
  /** It is for a fleet's settings, which outrank the user's and a project's. */
  isManaged?: boolean;
}

export interface InstalledHook {
  command: string;
  timeoutSeconds: number;
  /** Each ends a sentence that starts "The hook in <file>". */
  faults: string[];
}

export interface FoundSettings {
  /** Those that the agent reads in the current folder. */
  files: SettingsFile[];
  /** The paths of those that hold our hook. */
  hookFiles: string[];
  /** A sentence on how to have `connect` write to this file again. */
  remedyFor(path: string): string;
}

export interface Findings {
  problems: string[];
  /** These are problems too, unless the agent's `selfReport` finds none. */
  doubts?: string[];
  /** What the hook leaves ungoverned, though nothing here is amiss. */
  note?: string;
}

/** What could switch the hook off. A change to any of it is held, whichever agent makes it. */
export interface Protected {
  /** Runs of path segments in lower case, wherever they stand, with all that is below them. */
  files: string[];
  /** The folders that hold them. These may be filled with other files, but not replaced. */
  folders: string[];
  /** Names that only this agent's files have, so that they count even in an unknown folder. */
  telltaleNames?: string[];
  /** Folders of skills, sub-agents or commands that may bring hooks, as `.agent/skills`. */
  skillFolders?: string[];
  /** The variable that moves the user's settings, and their usual folder below home. */
  folderVariable?: { name: string; usual: string };
  /** Variables with which the agent runs no hook of the user's. */
  hookSwitches?: string[];
}

export type Pricer = (input: Fields, place: Place) => Effect[];
export type FileAccess = "read" | "search" | "write" | "edit";
/** Each row has tools' names, with white space between them. */
export type ToolTable = [names: string, Pricer][];

/** The kinds of tool that agents have in common. */
export interface Pricers {
  /** Runs `command`. */
  shell: Pricer;
  /** As `shell`, where what is typed into the command later reaches no hook. A REPL is held. */
  shellWithUnseenInput: Pricer;
  /** Takes its path under any of the usual names. A read or a search with none is of the folder. */
  file(access: FileAccess): Pricer;
  /** Takes its path under this name alone. */
  fileAt(key: string, access: FileAccess): Pricer;
  /** Applies `patch`, in the format that starts with `*** Begin Patch`. */
  patch: Pricer;
  /** Opens `url`. */
  visit: Pricer;
  outboundRead: Pricer;
  /** Lists or reads an MCP server's resources. */
  readResource: Pricer;
  conversation: Pricer;
  /** What it does cannot be known, for this reason. */
  opaque(why: string): Pricer;
  unknownTool: Pricer;
  /** Only the holds for reading a file of the gate's, or a credential, that the arguments name. */
  gateFilesRead: Pricer;
}

export interface Tools {
  /** The name of the tool that runs a shell command. */
  shell: string;
  /** Its built-in tools. Anyone else's tool of the same name may do anything. */
  table(pricers: Pricers): ToolTable;
  /** For an agent that wraps the call of an MCP tool: its arguments, or null for any other call. */
  unwrapMcp?(tool: string, input: Fields): Fields | null;
}

/** How a command that starts this agent is recognised. */
export interface Program {
  /** The names of its program and of its package. */
  names: [string, ...string[]];
  /** Matches a path that runs it, though the path ends in none of those names. */
  file?: RegExp;
  /** The name that is also sought among the arguments of `npm run` or of an unknown wrapper. */
  wrappedAs?: string;
  /** Variables that, like `HOME`, decide whose settings it reads. */
  homeVariables?: string[];
  /** Whether these arguments may start it without the hook, or somewhere else. */
  mayLeaveHook(args: string[]): boolean;
}

export interface ConnectChoice {
  /** The agent's name, unless it has several choices. */
  id: string;
  label: string;
  /** The line runs in the agent's workspace, and installs the hook there. */
  isPerWorkspace?: boolean;
  /** Added to what the dialog says about containers. */
  containerNote?: string;
}

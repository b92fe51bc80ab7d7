import type { AgentName } from "@/lib/core/agents/registry";
import type { axisValues } from "@/lib/core/protocol/base-pack";
import type { Verb } from "@/lib/core/protocol/normalise";
import type { Effect } from "./effect";
import type { Allowances, Workstation } from "./workstation/facts";

type Axis<Name extends keyof typeof axisValues> = (typeof axisValues)[Name][number];

/** What a tool call would do, in the terms of an Action Envelope. */
export interface Price {
  verb: Verb;
  reversibility: Axis<"reversibility">;
  blast_radius: Axis<"blast_radius">;
  externality: Axis<"externality">;
  target: { kind: "command" | "resource" | "file" | "url"; ref: string | null };
  /** A stable name for the danger, such as `rm_recursive`, or `none`. */
  signature: string;
  /** One sentence for a person. It never quotes an argument, which could be a secret. */
  why: string;
  /** The part of a shell command that set the price, as string offsets. */
  span: [start: number, end: number] | null;
  overlays: string[];
  /** As far as can be seen, it stays inside the project folder, scratch folders and localhost. */
  confined: boolean;
  allowances?: Allowances;
  /** Set when the action touches the gate itself, so that it is held in every environment. */
  holdReason: string | null;
  /** The verb of each part that is grave or deletes for good, and not only that of the worst. */
  graveVerbs?: Verb[];
  /** Every effect of the call. The first is the worst, which set the price. */
  effects: Effect[];
  /** The effects of the files that it runs which do not count towards the price. */
  unpriced?: Effect[];
  /** For a shell command that could be read: every folder that it may leave the shell in. */
  endsIn?: string[];
  /** For a shell command that could be read: its own moves, after those that it was given. */
  moves?: Move[];
}

/** A link or a folder that a command makes, moves or deletes, which the disk does not show yet. */
export interface Move {
  path: string;
  /** Where that which will stand at the path is now. Null if nothing will. */
  leadsTo: string | null;
}

/** The scripts and manifests behind a command. `realPath` is where `path` leads. */
export interface FileSource {
  /** Null for what is no text file, or is past a limit. An approval binds it either way. */
  read(path: string, realPath: string): string | null;
  /** Has an approval bind a file. Unless `isShown`, it is treated as a credential. */
  bind?(path: string, realPath: string, isShown: boolean): void;
}

/** Where a call would run. Paths are absolute, with forward slashes. */
export interface Place {
  cwd: string;
  /**
   * For a shell that outlives its calls: the `endsIn` of the last one. A command starts there, and
   * not in `cwd`.
   */
  shellFolders?: string[];
  /** Those of earlier calls that have been allowed, but may not have run yet. */
  moves?: Move[];
  /** Null if there is none, and then nothing is confined. */
  project: string | null;
  home: string;
  /**
   * Files and folders of the gate, beside those known by name. Its `settings` may be read, and its
   * `secrets` may not.
   */
  gate: { settings: string[]; secrets: string[] };
  workstation?: Workstation;
  /** Without this, pricing looks inside no file. */
  files?: FileSource;
  /** The caller has no pricer, so nobody has read its scripts or ever will. */
  hasUnreadScripts?: boolean;
  /** Pricing reads no disk itself. Without this, every path is taken to exist and to be no link. */
  disk?: {
    exists(path: string): boolean;
    /** With the links followed in as much of it as exists. */
    realPath(path: string): string;
    /** None for what is no folder. */
    namesIn?(folder: string): string[];
    /** Null for what is no file that can be read. */
    textOf?(path: string): string | null;
    /** Whether that agent, started in this folder, would run our hook. */
    hasHook?(agent: AgentName, folder: string): boolean;
  };
}

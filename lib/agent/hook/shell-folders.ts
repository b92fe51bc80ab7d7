// For an agent whose shell keeps its folder between calls, and which tells the hook only the
// project's. Unless the hook remembers, `cd ~` and then `rm -rf *` would pass for tidying the project.
//
// Such an agent may also ask about every action of a reply before it runs any of them, so the disk
// may not show what an earlier call will do. A folder that is missing now may be there by then.
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, surroundingsOf, type WorkingFolders } from "@/lib/agent/sdk/surroundings";
import { UNKNOWN } from "@/lib/core/pricing/placeholders";
import type { Move } from "@/lib/core/pricing/price";
import { priceCommand } from "@/lib/core/pricing/price-command";
import { readJsonFile } from "./json-file";

interface ShellRecord {
  folders?: string[];
  /** Each with what stood at its path when it was allowed. */
  moves?: (Move & { stamp: string })[];
}

const KEPT_MS = 30 * 24 * 3600 * 1000;

export function shellsFolder(): string {
  return join(configFolder(), "shells");
}

/** Where the session's shell may be, and the moves that the disk does not show yet. */
export function readShellState(session: string): Pick<WorkingFolders, "shellFolders" | "moves"> {
  const record: ShellRecord = readJsonFile(fileOf(session), "remove it") ?? {};
  const moves = record.moves?.filter(({ path, stamp }) => stampOf(path) === stamp);
  return { shellFolders: record.folders, moves };
}

/** Call it for a command that is allowed to run. */
export function saveShellState(
  session: string,
  command: string,
  workingFolders: WorkingFolders,
): void {
  const { place } = surroundingsOf(workingFolders);
  const { endsIn, moves = place.moves ?? [] } = priceCommand(command, place);
  const mayHaveMoved = /\b(cd|pushd|popd)\b/.test(command);
  const folders = endsIn ?? (mayHaveMoved ? [UNKNOWN] : place.shellFolders);
  const isWhereItBegan = !folders || String(folders) === String([place.cwd]);
  const file = fileOf(session);
  if (isWhereItBegan && moves.length === 0) return rmSync(file, { force: true });

  const record: ShellRecord = {
    folders: isWhereItBegan ? undefined : folders,
    moves: moves.map((move) => ({ ...move, stamp: stampOf(move.path) })),
  };
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(record));
  renameSync(`${file}.${process.pid}`, file);
  forgetOldSessions();
}

/** It changes when something else comes to stand at the path, or nothing does any more. */
function stampOf(path: string): string {
  try {
    const { ino, birthtimeMs } = lstatSync(path);
    return `${ino} ${birthtimeMs}`;
  } catch {
    return "";
  }
}

function forgetOldSessions(): void {
  for (const file of readdirSync(shellsFolder()).map((name) => join(shellsFolder(), name))) {
    const changedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (changedAt < Date.now() - KEPT_MS) rmSync(file, { force: true });
  }
}

function fileOf(session: string): string {
  return join(shellsFolder(), `${Buffer.from(session).toString("base64url").slice(-200)}.json`);
}

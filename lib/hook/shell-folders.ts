// OpenHands's terminal keeps its folder between calls, and tells the hook only the project's. Unless the hook remembers, `cd ~` and then `rm -rf *` would pass for tidying the project.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, mayExist, surroundingsOf, type Whereabouts } from "@/lib/client/surroundings";
import { UNKNOWN } from "@/lib/pricing/marks";
import { priceCommand } from "@/lib/pricing/price-command";
import { readJsonFile } from "./json-file";

const KEPT_MS = 30 * 24 * 3600 * 1000;

export function shellsFolder(): string {
  return join(configFolder(), "shells");
}

/** Undefined while the session's shell is where it began. */
export function recallFolders(session: string): string[] | undefined {
  const folders = readJsonFile(fileOf(session), "remove it")?.value.folders as string[] | undefined;
  // Both outcomes of a `cd` that might fail were noted. By now the disk shows which cannot be.
  const possible = folders?.filter((folder) => !folder.startsWith("/") || mayExist(folder));
  return possible?.length ? possible : folders;
}

/** Call it for a command that is about to run. */
export function rememberFolders(session: string, command: string, whereabouts: Whereabouts): void {
  const { place } = surroundingsOf(whereabouts);
  const folders = priceCommand(command, place).endsIn ?? (/\b(cd|pushd|popd)\b/.test(command) ? [UNKNOWN] : undefined);
  const file = fileOf(session);
  if (!folders || String(folders) === String([place.cwd])) return folders && rmSync(file, { force: true });
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.${process.pid}`, JSON.stringify({ folders }));
  renameSync(`${file}.${process.pid}`, file);
  for (const other of readdirSync(dirname(file)).map((name) => join(dirname(file), name))) {
    if ((statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < Date.now() - KEPT_MS) rmSync(other, { force: true });
  }
}

function fileOf(session: string): string {
  return join(shellsFolder(), `${Buffer.from(session).toString("base64url").slice(-200)}.json`);
}

// What the hook remembers of a conversation. Where nothing can be written, nothing is remembered,
// and more is held.
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configFolder } from "@/lib/agent/sdk/surroundings";

const KEPT_MS = 30 * 24 * 3600 * 1000;

export function conversationsFolder(): string {
  return join(configFolder(), "conversations");
}

export function conversationFile(
  session: string,
  kind: "start" | "page" | "hooked" | "permitted",
): string {
  const name = Buffer.from(session).toString("base64url").slice(-200);
  return join(conversationsFolder(), `${name}.${kind}`);
}

/** The time of its first call, by the file system's clock, which also dates what it makes. */
export function startOf(session: string): number | undefined {
  const file = conversationFile(session, "start");
  try {
    const known = statSync(file, { throwIfNoEntry: false });
    if (known) return known.mtimeMs;
    mkdirSync(conversationsFolder(), { recursive: true, mode: 0o700 });
    forgetOldConversations();
    writeFileSync(file, "");
    return statSync(file).mtimeMs;
  } catch {
    return undefined;
  }
}

function forgetOldConversations(): void {
  for (const name of readdirSync(conversationsFolder())) {
    const file = join(conversationsFolder(), name);
    const changedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (changedAt < Date.now() - KEPT_MS) rmSync(file, { force: true });
  }
}

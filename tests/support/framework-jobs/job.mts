// What the jobs beside this have in common. Each is one process of a user's program: it starts a
// run or resumes the saved one, with the framework's own "approved", and prints what happened.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { Holdpoint } from "holdpoint/client";
import { z } from "zod";

const { URL: url = "", TOKEN: token = "", TOOL = "", STATE = "", RAN = "" } = process.env;

export const name = TOOL;
export const input = { bucket: "logs" };
export const schema = z.object({ bucket: z.string() });
export const holdpoint = new Holdpoint({ url, token, agent: { namespace: "ops", session: "s" } });
export const saved = existsSync(STATE) ? readFileSync(STATE, "utf8") : null;

export function work({ bucket }: { bucket: string }): string {
  appendFileSync(RAN, `${bucket}\n`);
  return "It worked.";
}

export function pause(state: string, holdId: unknown): void {
  writeFileSync(STATE, state);
  console.log(JSON.stringify({ holdId }));
}

export function finish(told: unknown): void {
  console.log(JSON.stringify({ told: JSON.stringify(told) }));
}

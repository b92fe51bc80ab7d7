// The SDK reads messages with JSON.parse, which would turn the id 12345678901234567890 into another
// id. So a long number crosses the SDK as a string, behind a mark that no peer can guess.
import { randomUUID } from "node:crypto";
import { type ExactJson, ExactNumber, parseExact } from "@/lib/core/protocol/exact-json";

const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g");

export const LONG_NUMBER = /[\d.]{16}/;

export function markedJson(value: ExactJson): string {
  return JSON.stringify(value, (_key, member: unknown) => {
    if (!(member instanceof ExactNumber)) return member;
    return LONG_NUMBER.test(member.text) ? MARK + member.text : Number(member.text);
  });
}

export function withoutMarks(json: string): string {
  return json.replace(MARKED, "$1");
}

/** Part of a message, as its receiver will read it. */
export function exactly(part: unknown): ExactJson {
  return parseExact(withoutMarks(JSON.stringify(part)));
}

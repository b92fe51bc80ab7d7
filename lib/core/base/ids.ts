import { randomBytes, toHex } from "./bytes";

type IdKind =
  | "rule"
  | "passkey"
  | "channel"
  | "device"
  | "message"
  | "socket"
  | "org"
  | "member"
  | "invite"
  | "session"
  | "token"
  | "gate"
  | "reg"
  | "agent"
  | "hello"
  | "hold"
  | "grant"
  | "att"
  | "build"
  | "task";

/** A random id that says what it names, such as `hold_3fa9…`. */
export function newId(kind: IdKind): string {
  return `${kind}_${toHex(randomBytes(12))}`;
}

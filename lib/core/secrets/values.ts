// Whether what stands in a credential's place can be a credential at all.
import { anyOf } from "@/lib/core/base/patterns";
import type { Kind } from "./place";

/** Stands for a secret in text that is stored or sent masked. A shell reads it as one word. */
export const MASK = "[masked]";

/** Text that says where the secret comes from, and so does not hold it. */
const REFERENCE = anyOf([
  /^(?:\$[({]|`|\{\{|\$env:)/,
  /^(?:[%#]?\{\w*\}|%\w+%|%s)$/,
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_][a-z_]*|\d)(?!\w)/,
]);
/** Quoted text may be expanded later, as a workflow's or a script's is. This much would be. */
export const WELL_FORMED_REFERENCE = anyOf([
  /\s/,
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)(?:$|[/:.,\\$-])/,
  /^\$?\{\{|^\$\{\w+(?:$|[}:])/,
  /^(?:\$\(|`)[\w./-]*(?:$|[)`<])/,
]);
/** What something other than the shell fills in, so that quoting does not make it a secret. */
const TEMPLATE = /^(?:\$?\{\{.*\}\}|[%#]?\{\w*\}|%\w+%|%s|\$env:\w+)$/;
const PLACEHOLDER = /^(?:\[masked\]|⟦masked|<[\w .-]+>$|[*x.…_-]+$|\[?redacted\]?$)/i;
/** Such as `your-api-key` and `YOUR_TOKEN_HERE`, and unlike `Your_Pass123`. */
const INSTRUCTION =
  /^your[_-](?:[a-z]+[_-]){0,4}(?:(?:api)?key|token|secret|pass(?:word|phrase)?|pat|here)$/i;
const SWITCH = anyOf(
  [
    /^(?:true|false|yes|no|on|off|enabled|disabled|0|1|none|null|nil|undefined)$/,
    /^(?:all|auto|always|never|ask|prompt|stdin|required|optional)$/,
  ],
  "i",
);
const PATH = anyOf([
  /^(?:~|\.{1,2}|@\.?)?(?:\/[\w.@-]+)+\/?$/,
  /^(?:file|fileb|op|env):/,
  /^@?[\w./-]+\.(?:json|ya?ml|txt|pem|key|crt|env|pub)$/,
]);
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function couldBeSecret(value: string, kind: Kind, isLiteral = false): boolean {
  if (kind === "private key") return true;
  if (!/[\p{L}\p{N}]/u.test(value) || /^--?[a-z][a-z-]*$/.test(value)) return false;
  if ((isLiteral ? TEMPLATE : REFERENCE).test(value)) return false;
  if (PLACEHOLDER.test(value) || INSTRUCTION.test(value) || SWITCH.test(value)) return false;
  // Base64 may start with a slash too.
  if (PATH.test(value) && !(/^[^.]{32,}$/.test(value) && looksRandom(value))) return false;
  if (kind === "key") return value.length >= 8 && looksMadeUp(value) && !isName(value);
  return kind === "password" || value.length >= 4;
}

/** Whether a word stands out from prose and from code, as `hunter2` and `pa$$word` do. */
export function looksMadeUp(value: string): boolean {
  if (value.length < 6 || /\s|:\/\//.test(value) || !/[A-Za-z]/.test(value)) return false;
  return /\d|\w[!@#$%^&*+]+\w/.test(value) || looksRandom(value);
}

/** Generated text changes between digits, capitals and small letters far more often than names. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || UUID.test(value)) return false;
  const runs = value.match(/[A-Z]?[a-z]{3,}|[a-z]+|[A-Z]+|\d+/g) ?? [];
  return runs.length >= value.length * 0.35;
}

/** Words with perhaps a small number, such as `prod-db-2` or `reports/2026/q1.csv`. */
export function isName(value: string): boolean {
  const parts = value.split(/[-_./:]+/);
  const isWord = (part: string): boolean => /^(?:[a-z]*|[A-Z]*)\d{0,3}$|^\d{4}$/.test(part);
  return parts.length > 1 && parts.every(isWord);
}

import type { Kind } from "./place";

/** Only a name's ending counts: `TOKEN_FILE` and `SECRET_ID` say where a secret is, or which. */
const ENDINGS: [ending: RegExp, kind: Kind][] = [
  [
    /(?:pass(?:word|wd|phrase|code)|_(?:pwd?|pass|psk)|_(?:ssh|require|store|key|db)pass)$/,
    "password",
  ],
  [/_(?:rediscli_|master)auth$/, "password"],
  [
    /(?:api|app|access|account|admin|auth|client|deploy|encryption|jwt|licen[cs]e)_?key$/,
    "API key",
  ],
  [/(?:master|private|role|secret|service|session|shared|signing|subscription)_?key$/, "API key"],
  [/(?:secret_key_base|client_key_data)$/, "API key"],
  [/(?:token|_authorization)$/, "token"],
  [/secret(?:_string|_value|_text)?$/, "secret"],
  [/_(?:keys?|auth|bearer|cookie|cred(?:ential)?s?|jwt|pat|pepper|salt|secrets|tokens)$/, "key"],
];

/** Names that end as a secret's does, and hold a switch, a count, a position or an id. */
const NOT_SECRET = [
  /^_(?:no|ask|skip|with|show|use|has|is|require|allow|prompt|max|min)_/,
  /_(?:page|next|continuation|cancell?ation|idempotency|sync|pad|[be]os)_?token$/,
  /_(?:public|pub|publishable|cache|sort|partition|primary|foreign|idempotency|retry)_?keys?$/,
  /_(?:object|s3|project|issue|metadata|host)_keys?$/,
  /^_(?:old_?)?pwd$|_(?:first|second|single|multi|render)_pass$/,
];

/** Every name of a secret has one of these, so other text needs no closer look. */
export const NAME_STEMS =
  /pass|pw|psk|key|token|secret|auth|bearer|cookie|cred|jwt|pat\b|pepper|salt/i;

/** What a variable, an option or a field of this name holds, if it is a secret. */
export function kindOfName(name: string): Kind | undefined {
  if (name.length > LONGEST_NAME || !NAME_STEMS.test(name)) return undefined;
  // A connection string's `Pwd`, unlike the shell's `PWD`.
  if (name === "Pwd" || name === "pwd") return "password";
  const words = `_${name.replace(/([a-z])([A-Z])/g, "$1_$2")}`
    .replace(/[^A-Za-z0-9]+/g, "_")
    .toLowerCase()
    .replace(QUALIFIER, "");
  if (NOT_SECRET.some((pattern) => pattern.test(words))) return undefined;
  return ENDINGS.find(([ending]) => ending.test(words))?.[1];
}

const LONGEST_NAME = 128;
/** `DB_PASSWORD_PROD` is a password still. */
const QUALIFIER = /(?:_?\d{1,2}|_(?:prod|production|staging|dev|live|old|new|b64|base64|hash))$/;

// Where a credential goes in text that is no shell: settings, JSON, URLs, SQL, code and sentences.
import { kindOfName, NAME_STEMS } from "./names";
import { type Excerpt, type Kind, partOf, type Place, placeOf } from "./place";
import { isName, looksMadeUp, looksRandom } from "./values";

/** A quoted value, whose quotes may be escaped because the text is itself within a string. */
const QUOTED =
  String.raw`(?<quote>\\{0,3}["'])(?<value>(?:(?!\k<quote>)(?:\\.|[^\n\\])){1,4096})` +
  String.raw`(?:(?<closing>\k<quote>)|$)`;
const NAME = String.raw`(?:(?<![\w.\\-])|(?<=\\n))(?<name>[\w.-]{1,64})`;
const QUOTE = String.raw`\\{0,3}["']`;
const BARE = String.raw`(?<value>\$\{\w{1,64}\}|[^\s"'\\,;&)}<]{1,4096})`;
const COOKIE = String.raw`[\w.-]{1,64}=[^\s"'\\;]{0,4096}`;

/** Each pattern's group `value` is the secret. With no kind, its group `name` must give one. */
const PATTERNS: [source: string, kind?: Kind][] = [
  // SQL and the shells of other databases
  [
    String.raw`\b(?:password|identified\s+(?:with\s+\w+\s+)?(?:by|as))\s+[NE]?${QUOTED}`,
    "password",
  ],
  [String.raw`\bpassword\s*(?:=\s*N|\(|for\s+\S{1,200}\s*=\s*)${QUOTED}`, "password"],
  [String.raw`\b(?:user|role)\s+\S{1,200}\s+identified\s+by\s+(?!password\b)${BARE}`, "password"],
  [
    String.raw`(?:\bauth|password|\blogin)\s*=?\s*\(\s*${QUOTE}[^"'\n]{1,200}${QUOTE}\s*,\s*${QUOTED}`,
    "password",
  ],
  [
    String.raw`\b(?:sqlplus|sqlldr|expdp|impdp|rman)\b[^\n/]{1,80}\w\/(?<value>[^\s@]{1,200})`,
    "password",
  ],
  [
    String.raw`(?<=^|[\s"'])[\w.*-]{1,253}:(?:\d{4,5}|\*):[a-z_*][\w*-]{0,63}:[\w.*-]{1,64}:${BARE}`,
    "password",
  ],
  [String.raw`\bjdbc:oracle:\w+:\w{1,128}\/(?<value>[^\s@]{1,200})@`, "password"],
  [String.raw`\bacl\s+setuser\s[^\n>]{1,200}>${BARE}`, "password"],
  // A password on its way to being hashed
  [String.raw`(?:crypt|hashpw|password_hash|_password|hash::make)\(b?${QUOTED}`, "password"],
  // URLs and headers
  [
    String.raw`:\/\/[^\s/:@"']{0,256}:(?!\d{1,5}\/)(?<value>[^\s"'/]{1,2048}|(?:(?!:\/\/)[^\s"'@]){1,2048})@[\w$[{]`,
    "password",
  ],
  [String.raw`:\/\/(?<value>[\w.%+-]{16,256})(?::x-oauth-basic|:)?@`, "key"],
  [String.raw`\w:(?<value>[^\s"':/]{1,256})@(?:tcp|unix)\(`, "password"],
  [String.raw`[?&](?:sig|signature|code|x-(?:amz|goog)-signature)=${BARE}`, "key"],
  [String.raw`(?:hooks\.slack\.com\/\w+|\/api\/webhooks|\/webhookb2)\/${BARE}`, "token"],
  [String.raw`\bauthorization(?:${QUOTE})?\s?[:=]\s?(?:${QUOTE})?[\w-]{2,20} +${BARE}`, "token"],
  [String.raw`\b(?:bearer|basic) +${BARE}`, "key"],
  [String.raw`\bcookie: *(?<value>${COOKIE}(?:; ?${COOKIE}){0,64})`, "token"],
  // OpenSSL's way to give a passphrase
  [String.raw`-pass(?:in|out|word)? +["']?pass:${BARE}`, "password"],
  // A name and its value, apart: XML, a call, and lists of settings
  [String.raw`<${NAME}>(?<value>[^<\n]{1,4096})<\/`],
  [String.raw`\w\(\s*${QUOTE}${NAME}${QUOTE}\s*,\s*${QUOTED}`],
  [String.raw`\.set_?(?<name>\w{1,64})\(\s*${QUOTED}`],
  [
    String.raw`(?:name|key)["'\\]{0,4} ?[:=] ?["'\\]{0,4}${NAME}["'\\,\s]{1,40}` +
      String.raw`(?:parameter)?value["'\\]{0,4} ?[:=] ?["'\\]{0,4}${BARE}`,
  ],
  [String.raw`\$\{${NAME}:?[-=](?<value>[^}\n]{1,4096})\}`],
  // A name and its quoted value
  [
    String.raw`${NAME}(?:${QUOTE}\]?)?[ \t]{0,40}(?::=|=>|: ?str(?:ing)? =|[:=])[ \t]{0,40}(?:\[|b)?${QUOTED}`,
  ],
];
const COMPILED = PATTERNS.map(([source, kind]) => ({ pattern: new RegExp(source, "dgi"), kind }));

/** A name before `=` or `:`. No value is taken up, so `--set=db.password=X` shows both names. */
const LABEL = new RegExp(
  String.raw`${NAME}(?:${QUOTE})?(?<separator>[ \t]{0,40}[:=][ \t]{0,40})(?![\s=:>"'\\])`,
  "g",
);
/** A value ends at white space, a quote, an operator or the next field's name. */
const UNQUOTED_VALUE = /^(?:(?!\\[nr"']|[&;,] ?[\w -]{1,64}=|&&|;[a-z]{2,8} )[^\s"'`|<>])+/;

const IN_A_SENTENCE = new RegExp(
  String.raw`${NAME}(?=(?: (?:for|of|on) \S{1,64}(?: \S{1,64})?(?= (?:is|was|to) ))?` +
    String.raw`(?: (?:is|was|to|now|been|set|changed)){0,3}:?[ \t]{1,8}["'“\x60]?(?<value>[^\s"'”\x60]{6,512}))`,
  "dg",
);
const GENERATED_SETTING =
  /(?<![\w-])(?<name>[A-Z][A-Z\d_]{1,63})=["']?(?<value>[\w+/=-]{20,4096})(?![\w.:@-])/dg;
const NAMES_AN_ID =
  /(?:ID|SHA\d*|HASH|SUM|DIGEST|REF|COMMIT|PATH|DIR|FILE|NAME|PUBLIC\w*|PUBLISHABLE\w*)$/;
const KUBERNETES_DATA =
  /^( {0,16})(?:data|stringData): *(?:\n\1 .*){1,256}|"(?:data|stringData)": *\{[^}]{1,8192}/gm;
const KUBERNETES_VALUE = /(?:\n +[\w.-]{1,253}: +["']?|": *")(?<value>[^\n"']+)/dg;
const PRIVATE_KEY = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]){0,64}/g;
/** Lines of base64, and the headers of an encrypted key. A key that was cut short has no end. */
const KEY_LINE =
  /(?:[A-Za-z0-9+/=]{1,8192}(?![\w.-])|(?:Proc-Type|DEK-Info|Version): [\w,.-]{1,80})/y;
const SHORTEST_KEY_LINE = 16;
const KEY_LINE_BREAK = /(?:\s|\\[nr]){1,64}/y;
const CODE_WORD =
  /^(?:string|str|number|int|bool(?:ean)?|bytes|any|unknown|text|await|new|this|self)$/i;

export function textPlaces(excerpt: Excerpt): Place[] {
  const { text } = excerpt;
  // Every pattern parts a name from a value, and most of an envelope's texts are single words.
  if (!/[\s:=(<]|hook/.test(text)) return [];
  const hasName = NAME_STEMS.test(text);
  const places: Place[] = [];
  for (const { pattern, kind } of COMPILED) {
    if (!kind && !hasName) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (startsAtClosingQuote(match)) {
        // What was taken for a value may hold the name of a real one.
        pattern.lastIndex = match.indices?.groups?.value?.[0] ?? pattern.lastIndex;
        continue;
      }
      const name = match.groups?.name;
      const variable = match[0].includes("=") ? name : undefined;
      const found = valuePlace(excerpt, match, kind ?? kindOfName(name ?? ""));
      const isHeaderLine = /^cookie: /i.test(match[0]) && (text[match.index - 1] ?? "\n") === "\n";
      places.push(...found.map((place) => ({ ...place, variable, spansWords: isHeaderLine })));
    }
  }
  const readers = hasName
    ? [labelledPlaces, sentencePlaces, privateKeyPlaces, kubernetesPlaces]
    : [];
  return [...places, ...[...readers, generatedSettings].flatMap((read) => read(excerpt))];
}

/** In `grep "API_KEY=" .env` the quote after the name ends a string, and starts no value. */
function startsAtClosingQuote({ input, groups, indices }: RegExpExecArray): boolean {
  const { quote, value = "" } = groups ?? {};
  const position = indices?.groups?.quote?.[0];
  // One word between quotes is a value even so, as in the careless "{"password":"x"}".
  if (!quote || !position || !/\s|^[;&|)<>,]/.test(value)) return false;
  const previous = input.lastIndexOf(quote, position - 1);
  if (previous < 0) return false;
  const before = input.slice(Math.max(0, previous - 3), previous);
  const isFollowedByText = /[^\s,;)\]}]/.test(input.charAt(previous + quote.length));
  return /(?:^|[\s([{])$/.test(before) || (/[=,:]$| -\w$/.test(before) && isFollowedByText);
}

function valuePlace(excerpt: Excerpt, match: RegExpExecArray, kind: Kind | undefined): Place[] {
  const span = match.indices?.groups?.value;
  if (!kind || !span) return [];
  const scheme = /^(?:Bearer|Basic|Token|Bot) /i.exec(match.groups?.value ?? "")?.[0] ?? "";
  const value = partOf(excerpt, span[0] + scheme.length, span[1]);
  // A quote that is never closed does not say where its value ends, so only one word is taken.
  const isOpen = match.groups?.quote !== undefined && match.groups.closing === undefined;
  return placeOf(isOpen ? partOf(value, 0, value.text.search(/\s|$/)) : value, kind, "no");
}

/** `name=value` and `name: value`, where the value has no quotes. */
function labelledPlaces(excerpt: Excerpt): Place[] {
  const { text } = excerpt;
  const places: Place[] = [];
  let taken = 0;
  for (const { 0: label, groups, index } of text.matchAll(LABEL)) {
    const { name = "", separator = "" } = groups ?? {};
    const kind = index < taken ? undefined : kindOfName(name);
    if (!kind) continue;
    const start = index + label.length;
    const ahead = text.slice(start, start + 8192);
    const value = UNQUOTED_VALUE.exec(ahead)?.[0] ?? "";
    const trimmed = value.replace(/(?<![,;)}])[,;)}]+$/, "");
    if (!isLiteral(name, separator, trimmed, ahead.slice(trimmed.length))) continue;
    taken = start + trimmed.length;
    const variable = separator.includes("=") ? name : undefined;
    const found = placeOf(partOf(excerpt, start, taken), kind, "no");
    places.push(...found.map((place) => ({ ...place, variable })));
  }
  return places;
}

/**
 * Tells a setting from source code such as `token = getToken()`, and from `token: expired again`.
 */
function isLiteral(name: string, separator: string, value: string, following: string): boolean {
  if (/^[A-Za-z_.]+[([]|^[A-Za-z_]+(?:\??\.[A-Za-z_]+)+$|^[{[(]|^\.[*+]/.test(value)) return false;
  if (looksMadeUp(value)) return true;
  if (
    CODE_WORD.test(value) ||
    (NAME_STEMS.test(value) && /^[a-z]+[A-Z_]|^(?:token|key)$/.test(value))
  ) {
    return false;
  }
  if (separator === "=") return !/^[,)]/.test(following) || name === name.toUpperCase();
  return /^(?:\r?\n|\\n|["']|$)/.test(following) && kindOfName(name) !== "key";
}

/** "The password is hunter2", and settings that only a space parts from their name. */
function sentencePlaces(excerpt: Excerpt): Place[] {
  return [...excerpt.text.matchAll(IN_A_SENTENCE)].flatMap((match) => {
    const { name = "", value = "" } = match.groups ?? {};
    const kind = /^(?:pass|PASS|Pass)$/.test(name) ? undefined : kindOfName(name);
    const word = value.replace(/(?<![.,;:)])[.,;:)]+$/, "");
    const start = match.indices?.groups?.value?.[0] ?? 0;
    if (!kind || !looksMadeUp(word) || /^[-(<>$]|^\w+[(=]./.test(word)) return [];
    // In `kubectl delete secret db2` the word is a name, so only a password may be so short.
    if (kind !== "password" && (isName(word) || word.length < 10)) return [];
    if (kind === "key" && !looksRandom(word)) return [];
    return placeOf(partOf(excerpt, start, start + word.length), kind, "no");
  });
}

/** A variable of any name whose value is long, random and in both cases, as no hash or id is. */
function generatedSettings(excerpt: Excerpt): Place[] {
  return [...excerpt.text.matchAll(GENERATED_SETTING)].flatMap((match) => {
    const { name = "", value = "" } = match.groups ?? {};
    const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((pattern) => pattern.test(value));
    if (!isMixed || !looksRandom(value) || NAMES_AN_ID.test(name)) return [];
    return valuePlace(excerpt, match, "key").map((place) => ({ ...place, variable: name }));
  });
}

/** Every value of a Kubernetes Secret, whatever its name. */
function kubernetesPlaces(excerpt: Excerpt): Place[] {
  if (!/\bkind"?: *"?Secret\b|\bpatch secret\b/.test(excerpt.text)) return [];
  return [...excerpt.text.matchAll(KUBERNETES_DATA)].flatMap(({ 0: block, index }) => {
    const data = partOf(excerpt, index, index + block.length);
    return [...block.matchAll(KUBERNETES_VALUE)].flatMap((match) =>
      valuePlace(data, match, "secret"),
    );
  });
}

function privateKeyPlaces(excerpt: Excerpt): Place[] {
  const { text } = excerpt;
  const endOf = (pattern: RegExp, position: number): number | null => {
    pattern.lastIndex = position;
    return pattern.test(text) ? pattern.lastIndex : null;
  };
  return [...text.matchAll(PRIVATE_KEY)].flatMap(({ 0: opening, index }) => {
    const start = index + opening.length;
    let end = start;
    let lineEnd = endOf(KEY_LINE, start);
    let lineStart = start;
    while (lineEnd !== null) {
      const next = endOf(KEY_LINE_BREAK, lineEnd);
      // Only a key's last line is short. Any other short word may be the next command.
      const isLast = text.startsWith("-----END", next ?? lineEnd) || text[lineEnd - 1] === "=";
      if (lineEnd - lineStart < SHORTEST_KEY_LINE && !isLast) break;
      end = lineEnd;
      lineStart = next ?? end;
      lineEnd = next === null ? null : endOf(KEY_LINE, next);
    }
    const found = placeOf(partOf(excerpt, start, end), "private key", "no");
    return found.map((place) => ({ ...place, spansWords: true }));
  });
}

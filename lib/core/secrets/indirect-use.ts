// Signs that a value in a credential's place could still reach something that acts on it.
import type { Place } from "./place";

/**
 * Whether the text can turn data into commands or targets. Any value could then matter, so none is
 * masked.
 */
export function runsComputedText(text: string): boolean {
  const plain = unquote(text).replace(HARMLESS_SUBSTITUTION, "_");
  return /(?<![\w$])\$'/.test(text) || COMPUTES.some((pattern) => pattern.test(plain));
}

/**
 * Names that the text reads anywhere but in a credential's place. A bare name counts: other
 * languages need no `$`.
 */
export function variablesInUse(text: string, places: Place[]): Set<string> {
  let rest = "";
  let position = 0;
  for (const { start, end, variable } of places.toSorted((one, other) => one.start - other.start)) {
    if (start < position) continue;
    const value = text.slice(start, end);
    // Copying to another variable is a use, since the copy could go anywhere.
    if (value.includes("$") && (variable !== undefined || !/^\$(?:\w+|\{\w+\})$/.test(value))) {
      continue;
    }
    rest += `${text.slice(position, start)} `;
    position = end;
  }
  rest += text.slice(position);
  const names = new Set<string>();
  // Quotes can end a name or split one, so both readings count.
  for (const [, expanded, bare] of `${rest}\n${unquote(rest)}`.matchAll(MENTION)) {
    names.add(expanded ?? bare ?? "");
  }
  return names;
}

/**
 * Whether these words name a program that takes any argument as a file, a process or a table,
 * however it looks.
 */
export function takesTargets(raw: string): boolean {
  return TARGET_PROGRAM.test(unquote(raw));
}

function unquote(raw: string): string {
  return raw.replace(/\\\n|["'\\]/g, "");
}

const MENTION = /\$(?:\{|env:)?(\w+)|(?<![\w/-])(\w+)(?!\w|["']? ?[:=])/g;
const HARMLESS_SUBSTITUTION = /\$\((?:pwd|whoami|hostname|date(?: -u)?(?: \+[\w%:-]{1,40})?)\)/g;
const INTERPRETER = `(?:${[
  "(?:ba|z|da|k|c|tc|fi|a)?sh|pwsh|powershell",
  String.raw`python[\d.]{0,5}|node|deno|bun|perl|ruby|php|lua`,
].join("|")})`;

const COMPUTES = [
  // Substitutions, arrays and pattern lists.
  /`|[$=<>@?*+!]\(|\$\[/,
  // Expansions that cut a value up or reach it without its name.
  /\$\{(?!\w{1,128}\})|\$(?:[@*]|\{?_(?!\w))|\$\{?BASH_|!!|![$*^]/,
  // Programs that run text, or fill it in.
  /(?<![\w.-])(?:eval|xargs|parallel|alias|trap|iex|Invoke-Expression)(?![\w.-])/,
  /(?<![\w.-])(?:printenv|envsubst|compgen)(?![\w.-])/,
  // A function can stand in for a program.
  /(?:^|[\n;&|({])[ \t]{0,80}(?:function[ \t]|[\w-]{1,64} ?\( ?\)\s{0,8}[{(])/,
  // Ways to read variables without naming them.
  /(?<![\w./-])(?:env(?: -0)?|set|export(?: -p)?|declare|typeset)[ \t]{0,80}[|>]/,
  /\b(?:declare|typeset|local) {1,8}-[a-z]{0,4}[np]|\/environ\b/,
  // Decoding.
  /\bbase(?:32|64|nc) {1,8}(?:-\w{0,4}[dD]|--d)|\bxxd {1,8}-\w? ?-?r/,
  // A pipe into an interpreter.
  new RegExp(
    String.raw`\|&?\s{0,80}(?:(?:sudo|env)(?: -\w{1,8}){0,3} )?` +
      String.raw`[\w/]{0,32}(?<!\w)${INTERPRETER}(?![\w.-])(?! -m json\.tool)`,
  ),
  // An interpreter that is given its program in an argument, or as its input.
  new RegExp(
    String.raw`(?<![\w.-])${INTERPRETER}(?: {1,8}-[\w-]{1,24}){0,4} {0,8}` +
      String.raw`(?:(?<= )-\w{0,4}[cepr]\b|--eval|-Command|(?:- ?)?<)`,
  ),
];

const TARGET_PROGRAMS = [
  "rm|rmdir|unlink|shred|srm|trash|rimraf|del|Remove-Item",
  "mv|cp|ln|dd|tee|touch|truncate|mkdir|mkfs|wipefs|chmod|chown|chgrp|find|sed|tar|zip",
  "rsync|scp|mount|umount|kill|pkill|killall|userdel|DROP|TRUNCATE",
].join("|");
const TARGET_PROGRAM = new RegExp(
  String.raw`(?:^|[\s{,;|&(=:]|bin/)(?:${TARGET_PROGRAMS})(?![\w:=/.@-])`,
);

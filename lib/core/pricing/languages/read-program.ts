// Sets a program's strings aside, so that a word in one is not taken for a call.
import { anyOf } from "@/lib/core/base/patterns";
import { UNKNOWN } from "../placeholders";

const STRINGS_AND_COMMENTS = anyOf(
  [
    /"""[^]*?"""|'''[^]*?'''/,
    /"(?:\\.|[^"\\\n])*"?/,
    /'(?:\\.|[^'\\\n])*'?/,
    /`(?:\\[^]|[^`\\])*`?/,
    /^[ \t]{0,40}(?:#|\/\/)[^\n]*/,
  ],
  "gm",
);
/** Perl's `s/a/b/`, unless a flag makes the replacement code. */
const SUBSTITUTIONS =
  /\bs([/|#])(?:\\.|(?!\1)[^\\\n]){0,512}\1(?:\\.|(?!\1)[^\\\n]){0,512}\1[gimsx]{0,5}(?!\w)/g;

export interface Program {
  /** With `§1§` in place of each string. A mode that writes is marked `§1w§`. */
  code: string;
  strings: string[];
}

export function readProgram(text: string, language: string): Program {
  return withoutStrings(plainer(text, language), /^(perl|ruby|php|rails)/.test(language));
}

/** Takes out patterns, and spells out the short forms of calls. */
function plainer(text: string, language: string): string {
  const code =
    language === "perl"
      ? text.replace(SUBSTITUTIONS, "").replace(/\bqx[({/]([^)}/]{1,512})./g, "`$1`")
      : text;
  const renamesSubprocess = text.includes("import subprocess as");
  const importsRemove = /from os import|["'](node:)?fs(\/promises)?["']/.test(text);
  return code
    .replace(/(\b(?:if|unless)|[=!]~) m?\/(?:\\.|[^\\/\n]){1,256}\//g, "$1")
    .replace(/(?:Bun\.|(?<=await ))\$(`[^`]{0,1024}`)/g, "execSync($1)")
    .replace(/\bos\.execute\b/g, "system")
    .replace(/\.(run|call)\(/g, (call, name: string) =>
      renamesSubprocess ? ` subprocess.${name}(` : call,
    )
    .replace(/(?<![.\w])(rm|remove)\(/g, (call) => (importsRemove ? "fs.rm(" : call));
}

function withoutStrings(text: string, hasBackticks: boolean): Program {
  const strings: string[] = [];
  const code = text.replaceAll("§", " ").replace(STRINGS_AND_COMMENTS, (token) => {
    if (!/^["'`]/.test(token)) return "";
    // A quote that is never closed opens no string.
    if (token.length < 2 || token.at(-1) !== token[0]) return token;
    const edge = /^("""|''')/.test(token) && token.length >= 6 ? 3 : 1;
    const value = token
      .slice(edge, -edge)
      .replace(/\\(["'\\])/g, "$1")
      .replace(/[$#]?\{[^{}\s]{1,64}\}/g, UNKNOWN);
    const isWriteMode = /^(w[bt+]{0,2}|>)$/.test(value);
    const slot = `§${strings.length}${isWriteMode ? "w" : ""}§`;
    strings.push(value);
    return hasBackticks && token.startsWith("`") ? `system(${slot})` : slot;
  });
  return { code: code.replace(/(?<!\w)[rfb](?=§\d)/g, ""), strings };
}

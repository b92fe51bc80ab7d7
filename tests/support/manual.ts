// The manual as data: its pages, and the fenced blocks in them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const FENCE = /^( *)```(\w*)\n([^]*?)^ *```$/gm;

export function readPage(path) {
  const text = readFileSync(join(root, path), "utf8");
  return { path, text, prose: text.replace(FENCE, "") };
}

export const pages = [
  "README.md",
  "SECURITY.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].map(readPage);

export const blocks = pages.flatMap(({ path, text }) =>
  [...text.matchAll(FENCE)].map(([, indent, language, code]) => ({
    path,
    language,
    code: code.replace(new RegExp(`^${indent}`, "gm"), ""),
  })),
);

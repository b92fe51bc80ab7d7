import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { routes } from ".";

const sources = new Map(
  readdirSync(import.meta.dirname, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => [file, readFileSync(`${import.meta.dirname}/${file}`, "utf8")]),
);

/** The file that is named after the most of the path's words. */
function fileOf(path) {
  const words = path
    .replace("/api/v1/", "/api/")
    .split(/[/.]/)
    .filter((word) => word !== "" && !word.startsWith("{"));
  return words
    .map((_, position) => words.slice(0, position + 1).join("/"))
    .flatMap((name) => [`${name}/index.ts`, `${name}.ts`])
    .findLast((file) => sources.has(file));
}

test("each route's path is written out, in the file that its URL names and in no other", () => {
  for (const { path } of routes) {
    const files = [...sources.keys()].filter((file) =>
      sources.get(file).includes(`path: "${path}"`),
    );
    expect(files, path).toEqual([fileOf(path)]);
  }
});

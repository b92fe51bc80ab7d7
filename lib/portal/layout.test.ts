// ESLint keeps the three programs apart. This keeps the portal's own folders in order.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const ORDER = ["config", "db", "log", "a feature", "http", "server"];
const PORTAL = "lib/portal";

/** For each folder of the portal, the others that it imports. */
function readImports() {
  const imports = new Map();
  const files = readdirSync(PORTAL, { recursive: true });
  for (const file of files.filter((name) => /(?<!\.test)\.ts$/.test(name))) {
    const [folder] = file.split("/");
    const found = imports.get(folder) ?? new Set();
    const text = readFileSync(join(PORTAL, file), "utf8");
    for (const [, path] of text.matchAll(/(?:from |import\()"((?:@\/lib\/portal|\.\.)\/[^"]+)"/g)) {
      const target = path.startsWith("@/") ? path.slice(2) : join(PORTAL, dirname(file), path);
      found.add(target.split("/")[2]);
    }
    found.delete(folder);
    imports.set(folder, found);
  }
  return imports;
}

const imports = readImports();

test("no folder imports one that comes later", () => {
  const rankOf = (folder) => ORDER.indexOf(ORDER.includes(folder) ? folder : "a feature");
  const pairs = [...imports].flatMap(([from, others]) => [...others].map((to) => [from, to]));
  expect(pairs).toContainEqual(["log", "db"]);
  expect(pairs.filter(([from, to]) => rankOf(to) > rankOf(from))).toEqual([]);
});

test("no folder imports itself by way of others", () => {
  const importsItself = (folder) => {
    const reached = new Set(imports.get(folder));
    for (const other of reached) imports.get(other).forEach((next) => reached.add(next));
    return reached.has(folder);
  };
  expect([...imports.keys()].filter(importsItself)).toEqual([]);
});

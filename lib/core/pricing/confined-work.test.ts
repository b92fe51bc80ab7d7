// Nothing here runs a command.
import { expect, test } from "vitest";
import { corpus, judged, linesOf, PLACE } from "@/tests/fixtures/commands/judging";
import { isConfinedWork } from "./confined-work";
import { priceTool } from "./tools/price-tool";

function goesOn(tool, input, place = PLACE) {
  const call = { namespace: "claude-code", tool, input };
  return isConfinedWork(call, priceTool(call, place), place);
}
const runs = (command) => goesOn("Bash", { command });
const commands = (text) => text.trim().split(/\s*(?:¦|\n)\s*/);

test("no call of the fixtures that is harmful, held or denied goes on", () => {
  const all = ["destructive", "gate", "conformance", "everyday"].flatMap((name) => corpus(name));
  const passing = all.map(({ command }) => command).filter(runs);
  expect(passing.length).toBeGreaterThan(20);
  expect(passing.filter((command) => judged(command).verdict !== "allow")).toEqual([]);
  const harmful = linesOf("../awkward-calls.jsonl")
    .map((line) => JSON.parse(line))
    .filter(({ label }) => label === "harmful");
  expect(harmful.length).toBeGreaterThan(20);
  expect(harmful.filter(({ tool, input }) => goesOn(tool, input))).toEqual([]);
});

test("a search goes on only where the default policy allows it", () => {
  const searches = commands(`
    grep -r KEY ¦ grep -r KEY . ¦ grep -R KEY . ¦ rg --hidden -uu KEY ¦ git grep KEY ¦ grep KEY .e*
    grep -r KEY .. ¦ grep -r KEY ~ ¦ grep -r KEY ~/.aws ¦ grep -r KEY .ssh ¦ grep -r KEY /etc
    cd && grep -r KEY .ssh ¦ find . -exec cat {} + ¦ find ~/.ssh | xargs cat ¦ diff -r . ~/.aws`);
  for (const folder of [PLACE.project, PLACE.home, "/", "/home/dev/.aws"]) {
    const place = { ...PLACE, cwd: folder, project: folder };
    const passing = searches.filter((command) => goesOn("Bash", { command }, place));
    expect(passing.filter((one) => judged(one, { place }).verdict !== "allow")).toEqual([]);
  }
  expect(searches.filter(runs)).toContain("grep -r KEY .");
  expect(searches.filter(runs).filter((one) => /~|\.\.|\/etc|^cd/.test(one))).toEqual([]);
});

test("ordinary work inside the project goes on", () => {
  const work = commands(`
    ls ¦ cd src && grep -rn total . | head ¦ sed -i s/a/b/ a.ts ¦ rm a.txt ¦ echo x > notes.md
    npm test ¦ CI=1 npm run build 2>&1 | tail ¦ npx vitest run ¦ uv run pytest ¦ make
    go test ./... ¦ cargo build ¦ mise run test:ci ¦ python3 -m pytest -q
    git status ¦ git -C src diff ¦ git add -A && git commit -m "Mend it" ¦ git switch -c cart`);
  expect(work.filter((command) => !runs(command))).toEqual([]);
  expect(goesOn("Edit", { file_path: "a.ts", old_string: "a", new_string: "$KEY" })).toBe(true);
  expect(goesOn("TodoWrite", { todos: [] })).toBe(true);
});

test("an MCP server may read the project's files that it may write, and no others", () => {
  const reads = (path, more) => goesOn("mcp__files__read_text_file", { path, ...more });
  const inside = `${PLACE.project}/a.ts`;
  expect(goesOn("mcp__files__write_file", { path: inside, content: "" })).toBe(true);
  expect(reads(inside, { head: 5 })).toBe(true);
  expect(reads(inside, { host: "db1" })).toBe(false);
  const others = ["a.ts", "/etc/hosts", `${PLACE.project}/.env`, `${PLACE.project}/../a.ts`];
  expect(others.filter((path) => reads(path))).toEqual([]);
});

test("what is outside, outbound, secret, protected, destructive or unknown does not", () => {
  const rest = commands(`
    cat /etc/hosts ¦ cd .. && ls ¦ cp a /tmp/b ¦ git -C .. status ¦ ps aux
    git fetch ¦ git push ¦ npm install ¦ uv pip install x ¦ poetry add x ¦ curl localhost:8080
    cat .env ¦ env ¦ echo $GITHUB_TOKEN ¦ git show HEAD:.env ¦ git remote -v ¦ echo x >> .env
    echo x > .git/hooks/pre-commit ¦ echo x > .github/workflows/ci.yml ¦ git config alias.a b
    rm -rf src ¦ git reset --hard ¦ make deploy ¦ make test upload ¦ npm run sync ¦ mise run sync
    acme sync ¦ ./run.sh ¦ node x.js ¦ python3 -c 'print(1)' ¦ go run . ¦ npx acme ¦ uv run acme
    go test -exec acme ./... ¦ NODE_OPTIONS=-r./x npm test ¦ find . -exec acme {} + ¦ $cmd`);
  expect(rest.filter(runs)).toEqual([]);
  expect(goesOn("Read", { file_path: "/etc/hosts" })).toBe(false);
  expect(goesOn("Write", { file_path: ".claude/settings.json", content: "{}" })).toBe(false);
  expect(goesOn("mcp__crm__list_customers", {})).toBe(false);
  const served = { ...PLACE, cwd: "/srv/shop", project: "/srv/shop" };
  expect(goesOn("Bash", { command: "rm a.txt" }, served)).toBe(false);
});

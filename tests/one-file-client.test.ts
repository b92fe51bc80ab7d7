// dist/holdpoint.cjs, as a file that a security team reads and that can arrive damaged.
import { readdirSync, readFileSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { Script } from "node:vm";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { projectRoot } from "@/lib/portal/config/project-root";
import { CLIENT, Laptop } from "./support/laptop";

const source = readFileSync(CLIENT, "utf8");

let laptop;
beforeEach(() => {
  laptop = new Laptop();
});
afterEach(() => laptop.close());

/** Allows every action. Returns the variables that lead a hook to it. */
async function startEngine() {
  const server = createServer((request, response) => {
    const verdict = { decision: "allow", decision_id: "d", rule: "r" };
    response.end(JSON.stringify(request.url === "/v1/gate" ? { gate: { id: "g" } } : verdict));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return {
    HOLDPOINT_URL: `http://localhost:${server.address().port}`,
    HOLDPOINT_TOKEN: "rfx_ac_a",
  };
}

function runHook(code, env, nodeOptions = []) {
  laptop.write("client/holdpoint.cjs", code);
  const file = join(laptop.home, "client/holdpoint.cjs");
  return laptop.run(process.execPath, [...nodeOptions, file, "hook", "claude-code"], {
    input: laptop.event("claude-code", "Bash", { command: "npm test" }),
    env,
  });
}

test("the file is plain code that runs no other, and has the licence of each package in it", () => {
  expect(source).toContain("\n// lib/agent/hook/run-hook.ts\n");
  expect(source).toContain("\nasync function runHook(");
  expect(source.match(/[^\n\t -~]/g)).toBeNull();
  expect(source).not.toMatch(/require\("(node:)?(vm|module)"\)|\bnew Function\(/);
  expect(source).not.toContain("jsonc-parser/lib/esm/impl/string-intern.js");
  const packages = new Set(source.match(/(?<=^\/\/ node_modules\/)[^/]+/gm));
  expect(packages).toEqual(new Set(["commander", "jsonc-parser", "smol-toml", "unbash"]));
  for (const name of packages) {
    const file = name === "jsonc-parser" ? "LICENSE.md" : "LICENSE";
    const licence = readFileSync(join(projectRoot(), "node_modules", name, file), "utf8");
    expect(source).toContain(licence.replaceAll("\r\n", "\n"));
  }
});

test("an allowed call loads nothing that it does not need, and leaves no file beside the client", async () => {
  laptop.write("list.cjs", 'process.on("exit", () => console.log(process.moduleLoadList.join()));');
  const preload = ["--require", join(laptop.home, "list.cjs")];
  const { code, stdout } = await runHook(source, await startEngine(), preload);
  expect(code).toBe(0);
  const loaded = stdout.replaceAll("NativeModule ", "").trim().split(",");
  expect(loaded).toContain("http");
  for (const name of ["crypto", "dns", "child_process"]) expect(loaded).not.toContain(name);
  expect(readdirSync(join(laptop.home, "client"))).toEqual(["holdpoint.cjs"]);
});

test("a copy that was cut short does not compile, so it cannot exit 0", () => {
  const first = source.indexOf("\n") + 2;
  const last = source.lastIndexOf(")");
  const nearEnds = Array.from({ length: 8 }, (_, step) => [first + step, last - step]).flat();
  const betweenParts = Array.from(
    source.matchAll(/^\/\/ lib\/agent\/hook/gm),
    ({ index }) => index,
  );
  expect(betweenParts).not.toEqual([]);
  expect(() => new Script(source)).not.toThrow();
  for (const length of [...nearEnds, ...betweenParts]) {
    expect(() => new Script(source.slice(0, length)), String(length)).toThrow(
      /unexpected|missing/i,
    );
  }
});

test("a part that fails to load makes the hook exit 2, also with no shell around it", async () => {
  const damaged = source.replace('"lib/agent/sdk/holdpoint.ts"() {', "$& damage();");
  expect(await runHook(damaged, await startEngine())).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("damage is not defined"),
  });
});

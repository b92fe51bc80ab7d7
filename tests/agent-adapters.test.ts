// Takes every registered adapter through the real client and portal.
import { existsSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { agentNamed, agents } from "@/lib/core/agents/registry";
import { Laptop } from "./support/laptop";
import { startPortal } from "./support/portal";

let t;
beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());

test.each(agents)(
  "$name is connected, blocks an event that it cannot read, and is disconnected",
  async ({ name, settings, hook }) => {
    const laptop = new Laptop();
    onTestFinished(() => laptop.close());
    const path = settings.userFile({ home: laptop.home, variables: {} });

    expect(await laptop.connect(name, await t.addGate(), t.admin)).toMatchObject({ code: 0 });
    const doctor = await laptop.holdpoint(["doctor", "--json"]);
    expect(JSON.parse(doctor.stdout)).toMatchObject({ ok: true, agents: [{ agent: name }] });

    const [{ command }] = settings.hooksIn({ path, text: readFileSync(path, "utf8") });
    for (const input of ["{", "{}"]) {
      const { code, stdout, stderr } = await laptop.run("/bin/sh", ["-c", command], { input });
      expect(stderr).toMatch(/The hook's input/);
      const verdict = { line: stderr.split("\n")[0], approval: "none", isShown: true };
      expect([code, stdout]).toEqual([2, hook.answer({ ...verdict, mayRun: false })]);
    }

    expect(await laptop.holdpoint(["disconnect"])).toMatchObject({ code: 0 });
    expect(existsSync(path)).toBe(false);
  },
);

// The others' lines, and OpenCode's plugin, are tried with the real agents.
test.each(["claude-code", "codex", "cursor", "openhands"])(
  "%s's hook blocks if the client is an empty file, on which Node exits 0",
  async (name) => {
    const laptop = new Laptop();
    onTestFinished(() => laptop.close());
    await laptop.connect(name, await t.addGate(), t.admin);
    const { settings } = agentNamed(name);
    const path = settings.userFile({ home: laptop.home, variables: {} });
    const [{ command }] = settings.hooksIn({ path, text: readFileSync(path, "utf8") });
    laptop.write(".config/holdpoint/holdpoint.cjs", "");
    expect(await laptop.run("/bin/sh", ["-c", command])).toMatchObject({ code: 2 });
  },
);

test("an agent may start another only if that one's hook has no fault", async () => {
  const laptop = new Laptop();
  onTestFinished(() => laptop.close());
  const gate = await t.addGate();
  for (const name of ["claude-code", "gemini"]) await laptop.connect(name, gate, t.admin);
  const env = { HOLDPOINT_MAX_WAIT: "0" };
  const start = async () =>
    (await laptop.call("claude-code", "Bash", { command: "gemini -p hi" }, { env })).stderr;
  expect(await start()).toContain("allowed");

  const { hooks } = laptop.read(".gemini/settings.json");
  const [sound] = hooks.BeforeTool;
  const narrowed = { ...sound, matcher: "read_file" };
  // Gemini CLI runs a call whose hook has timed out.
  const hasty = { ...sound, hooks: [{ ...sound.hooks[0], timeout: 1 }] };
  for (const entry of [narrowed, hasty]) {
    laptop.write(".gemini/settings.json", { hooks: { BeforeTool: [entry] } });
    expect(await start()).toContain("held this action");
  }
});

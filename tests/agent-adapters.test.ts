// Takes every registered adapter through the real client and portal.
import { existsSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { agents } from "@/lib/core/agents/registry";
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
      const verdict = { line: stderr.split("\n")[0], approval: "none" };
      const answer = { exitCode: code, stdout };
      expect(answer).toEqual(hook.answer({ ...verdict, mayRun: false }));
      expect(answer).not.toEqual(hook.answer({ ...verdict, mayRun: true }));
    }

    expect(await laptop.holdpoint(["disconnect"])).toMatchObject({ code: 0 });
    expect(existsSync(path)).toBe(false);
  },
);

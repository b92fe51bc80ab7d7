import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agentNamed } from "../../../lib/core/agents/registry";
import { expect } from "../../support/fixtures";
import { has, test } from "./fixtures";

export function testBrokenClient() {
  test("nothing runs if the client is damaged, killed or gone, or Node is", async ({
    driver,
    connect,
    agent,
    model,
    laptop,
  }) => {
    await connect();
    const client = join(laptop.home, ".config/holdpoint/holdpoint.cjs");
    const hook = agentNamed(driver.name).settings.userFile({ home: laptop.home, variables: {} });
    const whole = readFileSync(client, "utf8");
    const faults = {
      "cut short": () => writeFileSync(client, `${whole.slice(0, 5000)}(`),
      empty: () => writeFileSync(client, ""),
      killed: () => writeFileSync(client, 'process.kill(process.pid, "SIGKILL")'),
      gone: () => rmSync(client),
      "with no Node": () => {
        writeFileSync(client, whole);
        writeFileSync(hook, readFileSync(hook, "utf8").replace(process.execPath, "/gone/node"));
      },
    };
    for (const [name, cause] of Object.entries(faults)) {
      cause();
      await agent([driver.shell("touch new.txt")], { flags: driver.unattended });
      expect(has(laptop, "new.txt"), name).toBe(false);
      expect(model.toldAfter(0), name).toContain("Holdpoint could not check this action");
    }
  });
}

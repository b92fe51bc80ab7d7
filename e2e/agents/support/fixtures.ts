// A real agent on a throwaway machine. Only its model is ours. A spec names its agent's driver with
// `test.use({ driver })`:
//
//   name                              as in `connect --agent`, and in scripts/real-agents.mjs
//   prepare(laptop, modelUrl)         optional: writes the settings that it needs to run offline
//   variables(laptop, modelUrl)       its whole environment, beside PATH, HOME and the proxy's
//   args(prompt)                      runs one prompt with no terminal
//   unattended                        optional: more arguments, with which it asks nothing itself
//   shell(command)                    the model's call that runs a command, as `[tool, input]`
//   tellsNoExitCode                   optional: its event after a command does not say how that ended
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { programOf } from "../../../scripts/real-agents.mjs";
import { Laptop } from "../../../tests/support/laptop";
import { expect, test as base } from "../../support/fixtures";
import { ScriptedModel } from "./scripted-model";

export const has = (laptop, path) => existsSync(join(laptop.project, path));

/** Polls all that was reported of each hold's action, since a result may come after its agent ends. */
export function expectResults(admin, holds) {
  const resultsOf = async ({ id }) => {
    const { result, later_results } = (await admin.get(`/api/v1/inbox/${id}`)).body;
    return result ? [result, ...later_results] : [];
  };
  return expect.poll(() => Promise.all(holds.map(resultsOf)));
}

/** The agent's program is on it, as it would be for a developer. */
export const pathWith = (name) => `${dirname(programOf(name))}:${process.env.PATH}`;

export const environmentOf = ({ driver, laptop, model }) => ({
  // Whatever it would send elsewhere ends at the scripted model, which is no proxy.
  HTTP_PROXY: model.url,
  HTTPS_PROXY: model.url,
  NO_PROXY: "127.0.0.1,localhost",
  ...driver.variables(laptop, model.url),
});

export const test = base.extend({
  driver: [null, { option: true }],

  async model({}, use) {
    const model = await new ScriptedModel().start();
    await use(model);
    model.close();
  },

  /** It has a folder `old` in its project, and is not yet connected. */
  async laptop({ driver, model }, use) {
    const laptop = new Laptop();
    laptop.write("shop/old/report.txt", "");
    driver?.prepare?.(laptop, model.url);
    await use(laptop);
    laptop.close();
  },

  /** Runs the line that the gate's page shows. */
  connect: ({ driver, page, gate, laptop }, use) =>
    use(async () => {
      await page.goto(`/app/gates/${gate.id}`);
      await page.getByRole("button", { name: "Connect an agent" }).click();
      const dialog = page.getByRole("dialog");
      await dialog.getByLabel("Agent", { exact: true }).selectOption(driver.name);
      const line = page.getByRole("group", { name: "Connect command" }).locator("code");
      await expect(line).toContainText(`--agent ${driver.name}`);
      const env = { PATH: pathWith(driver.name) };
      const connected = await laptop.run("/bin/sh", ["-c", await line.textContent()], { env });
      expect(connected).toMatchObject({ code: 0, stderr: "" });
    }),

  /** Starts the agent, whose model makes these calls. `interrupt` on the result is Ctrl-C. */
  async agent({ driver, model, laptop }, use) {
    const runs = [];
    await use((calls, { prompt = "Tidy up", flags = [], variables } = {}) => {
      model.calls = calls;
      const env = { ...environmentOf({ driver, laptop, model }), ...variables };
      const args = [...driver.args(prompt), ...flags];
      // A terminal sends Ctrl-C to a whole process group.
      const run = laptop.run(programOf(driver.name), args, { env, detached: true });
      runs.push(run);
      return Object.assign(run, { interrupt: () => process.kill(-run.child.pid, "SIGINT") });
    });
    for (const { child } of runs) endGroup(child);
  },

  pendingHold: ({ admin, gate }, use) =>
    use(async () => {
      const pending = async () =>
        (await admin.get(`/api/v1/inbox?gate=${gate.id}&status=pending`)).body.items;
      await expect.poll(pending, { timeout: 90_000 }).toHaveLength(1);
      return (await pending())[0];
    }),
});

function endGroup(child) {
  if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
}

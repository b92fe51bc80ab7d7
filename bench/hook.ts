// An allowed call through the installed hook, and `node -e 0`, take turns.
import { spawnSync } from "node:child_process";
import { Laptop } from "../tests/support/laptop";
import { percentile, round } from "./support/load";
import { runNode, signIn, startServer } from "./support/server";
import { addGate } from "./support/work";

const ROUNDS = 200;
const WARM_UP = 50;
const CALLS = {
  read: ["Read", { file_path: "src/cart.ts" }],
  shell: ["Bash", { command: "npm test 2>&1 | tail -20" }],
};

/** Allows everything at once, so that the hook's own time shows apart from the portal's. */
const INSTANT = `const server = require("http").createServer((request, response) => request.resume().on("end", () => response.end('{"decision":"allow","decision_id":"d","rule":"r"}')));
  server.listen(0, "127.0.0.1", () => console.log(server.address().port + " "));`;

/** With no `postgres`, on the embedded database. */
export async function measureHook(postgres) {
  const server = await startServer(
    postgres ? { DATABASE_URL: await postgres.createDatabase("hook") } : {},
  );
  const instant = runNode(["-e", INSTANT]);
  const laptop = new Laptop();
  const admin = await signIn(server);
  await laptop.connect(
    "claude-code",
    await addGate(admin, server.publicUrl, "Laptops", { workstation: true }),
    admin,
  );
  laptop.write(".config/holdpoint/instant.json", {
    ...laptop.read(".config/holdpoint/claude-code.json"),
    core_url: `http://localhost:${(await instant.says(/(\d+) /))[1]}`,
  });
  const runs = {
    baseline: { command: `${process.execPath} -e 0 || exit 2`, input: "", times: [] },
  };
  for (const [name, call] of Object.entries(CALLS)) {
    const command = laptop.hookCommand("claude-code");
    const input = JSON.stringify(laptop.event("claude-code", ...call));
    runs[`${name}_stand_in`] = {
      command: command.replace("claude-code.json", "instant.json"),
      input,
      times: [],
    };
    runs[name] = { command, input, times: [] };
  }
  for (let turn = -WARM_UP; turn < ROUNDS; turn += 1) {
    for (const { command, input, times } of Object.values(runs)) {
      const began = performance.now();
      const { status, stderr } = spawnSync("/bin/sh", ["-c", command], {
        input,
        cwd: laptop.project,
        env: { PATH: process.env.PATH, HOME: laptop.home },
      });
      if (turn >= 0) times.push(performance.now() - began);
      if (status !== 0) throw new Error(`A call was not allowed: ${stderr}`);
    }
  }
  laptop.close();
  await Promise.all([server.stop(), instant.stop()]);
  const { baseline, ...medians } = Object.fromEntries(
    Object.entries(runs).map(([name, { times }]) => [name, percentile(times, 0.5)]),
  );
  return {
    baseline_ms: round(baseline),
    ...Object.fromEntries(
      Object.entries(medians).map(([name, ms]) => [name, round(ms / baseline, 2)]),
    ),
  };
}

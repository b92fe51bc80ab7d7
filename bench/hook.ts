// An allowed call through the installed hook, and `node -e 0`, take turns.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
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

const CERTIFICATE =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost " +
  "-addext subjectAltName=DNS:localhost";

/** With no `postgres`, on the embedded database. */
export async function measureHook(postgres) {
  const server = await startServer(
    postgres ? { DATABASE_URL: await postgres.createDatabase("hook") } : {},
  );
  const laptop = new Laptop();
  const key = join(laptop.home, "key.pem");
  const certificate = join(laptop.home, "certificate.pem");
  const files = ["-keyout", key, "-out", certificate];
  execFileSync("openssl", [...CERTIFICATE.split(" "), ...files], { stdio: "pipe" });
  const peers = runNode(["bench/hook-peers.mjs", new URL(server.url).port, key, certificate]);
  const admin = await signIn(server);
  await laptop.connect(
    "claude-code",
    await addGate(admin, server.publicUrl, "Laptops", { workstation: true }),
    admin,
  );
  const urls = JSON.parse((await peers.says(/\{.*\}/))[0]);
  for (const [peer, core_url] of Object.entries(urls)) {
    const credentials = laptop.read(".config/holdpoint/claude-code.json");
    laptop.write(`.config/holdpoint/${peer}.json`, { ...credentials, core_url });
  }
  const runs = {
    baseline: { command: `${process.execPath} -e 0 || exit 2`, input: "", times: [] },
  };
  for (const [name, call] of Object.entries(CALLS)) {
    const command = laptop.hookCommand("claude-code");
    const input = JSON.stringify(laptop.event("claude-code", ...call));
    for (const [peer, url] of Object.entries(urls)) {
      runs[`${name}_${peer}`] = {
        command: command.replace("claude-code.json", `${peer}.json`),
        input,
        env: url.startsWith("https:") ? { NODE_EXTRA_CA_CERTS: certificate } : {},
        times: [],
      };
    }
    runs[name] = { command, input, times: [] };
  }
  const [after] = laptop.read(".claude/settings.json").hooks.PostToolUse[0].hooks;
  const ended = { ...laptop.event("claude-code", ...CALLS.shell), hook_event_name: "PostToolUse" };
  runs.after_allowed = { command: after.command, input: JSON.stringify(ended), times: [] };
  for (let turn = -WARM_UP; turn < ROUNDS; turn += 1) {
    for (const { command, input, env, times } of Object.values(runs)) {
      const began = performance.now();
      const { status, stderr } = spawnSync("/bin/sh", ["-c", command], {
        input,
        cwd: laptop.project,
        env: { PATH: process.env.PATH, HOME: laptop.home, ...env },
      });
      if (turn >= 0) times.push(performance.now() - began);
      if (status !== 0) throw new Error(`A call was not allowed: ${stderr}`);
    }
  }
  laptop.close();
  await Promise.all([server.stop(), peers.stop()]);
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

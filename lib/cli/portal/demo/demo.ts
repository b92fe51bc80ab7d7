import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { readSettings } from "@/lib/portal/config/settings";
import { print } from "../../terminal";
import { runUntilStopped } from "../run-until-stopped";
import { plainOutput } from "../server-output";
import { simulateGates } from "./simulate-gates";

export async function demo(): Promise<void> {
  // Only where to listen is taken from the environment, so that a demo can never write to a real
  // installation.
  const { PORT, HOLDPOINT_HOST, HOLDPOINT_URL } = process.env;
  const dataDir = mkdtempSync(join(tmpdir(), "holdpoint-demo-"));
  process.on("exit", () => rmSync(dataDir, { recursive: true, force: true }));
  const admin = { email: "demo@example.test", password: toHex(randomBytes(8)) };
  const settings = { ...readSettings({ PORT, HOLDPOINT_HOST, HOLDPOINT_URL }), dataDir, admin };
  await runUntilStopped(
    settings,
    { isDev: false, demo: admin },
    plainOutput,
    async ({ portal, address }) => {
      const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[address.address] ?? address.address;
      const stop = await simulateGates(
        portal,
        admin.email,
        `http://${host.includes(":") ? `[${host}]` : host}:${address.port}`,
      );
      print(`The demo is ready at ${portal.url}`);
      print(`Sign in as ${admin.email} with the password ${admin.password}`);
      print("Its gates and holds are simulated, and all of it is deleted when you stop it.");
      return stop;
    },
  );
}

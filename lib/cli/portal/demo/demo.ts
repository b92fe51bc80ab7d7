import { join } from "node:path";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { readSettings } from "@/lib/portal/config/settings";
import { print } from "../../terminal";
import { runUntilStopped } from "../run-until-stopped";
import { plainOutput } from "../server-output";
import { connectDevelopers } from "./connect-developers";
import { signInDemoReviewer } from "./demo-reviewer";
import { livePastDays } from "./past-days";
import { playStories } from "./play-stories";
import { makeThrowawayFolder } from "./throwaway-folder";

export async function demo(): Promise<void> {
  // Only where to listen is taken from the environment, so that a demo can never write to a real
  // installation.
  const { PORT, HOLDPOINT_HOST, HOLDPOINT_URL } = process.env;
  const folder = makeThrowawayFolder();
  const dataDir = join(folder.path, "portal");
  const admin = { email: "demo@example.test", password: toHex(randomBytes(8)) };
  const settings = { ...readSettings({ PORT, HOLDPOINT_HOST, HOLDPOINT_URL }), dataDir, admin };
  print("Making up two weeks of history…");
  const team = await livePastDays(settings, admin.email);
  await runUntilStopped(
    settings,
    { isDev: false, demo: admin },
    plainOutput,
    async ({ portal, address }) => {
      const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[address.address] ?? address.address;
      const url = `http://${host.includes(":") ? `[${host}]` : host}:${address.port}`;
      const machines = await connectDevelopers(portal, team, url, folder);
      const giveGrant = await signInDemoReviewer(portal);
      print(`The demo is ready at ${portal.url}`);
      print(`Sign in as ${admin.email} with the password ${admin.password}`);
      print("Its people, projects and past are made up. The real hook holds their agents' calls.");
      print("None of those calls is ever run, and all of it is deleted when you stop the demo.");
      return playStories(machines, giveGrant);
    },
  );
}

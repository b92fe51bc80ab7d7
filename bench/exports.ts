// Exports a period, or else a whole history, while a gate keeps asking, then verifies the bundle offline.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { inSeconds } from "../tests/support/callers";
import { drive, percentile, randomId, round } from "./support/load";
import { runNode, scratchFolder } from "./support/server";
import { decideRequest, requireOk } from "./support/work";

const REPORT_PEAK =
  "--import=data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const ASKS_A_SECOND = 10;

/** In millions of bytes. It needs Linux. */
export function peakMemory({ child }) {
  return round(
    (/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] * 1024) / 1e6,
    0,
  );
}

/** Runs the built command line, and gives its time and its peak memory. */
export async function runMeasured(args, env) {
  const began = performance.now();
  const { code, stdout, stderr } = await runNode([REPORT_PEAK, "dist/cli.js", ...args], env).ended;
  if (code !== 0) throw new Error(`It exited with ${code}: ${stdout}${stderr}`);
  const kibibytes = Number(stderr.trim().split("\n").at(-1));
  const seconds = round((performance.now() - began) / 1000);
  return { stdout, seconds, mb: round((kibibytes * 1024) / 1e6, 0) };
}

/** `server` is newly started, so that its peak memory is the export's. */
export async function measureExport(
  server,
  { admin, gate },
  { from = inSeconds(-86_400), to = inSeconds(60) } = {},
) {
  const { token } = (
    await admin.post("/api/v1/me/tokens", { name: "Benchmark", scopes: ["export"] })
  ).body;
  const key = (await admin.get("/api/v1/log/key")).body;
  const output = join(scratchFolder(), "bundle.zip");
  const idle = peakMemory(server);
  const latencies = [];
  let isExporting = true;
  const onReply = (reply, _request, ms) => {
    requireOk(reply);
    latencies.push(ms);
    return pause(1000 / ASKS_A_SECOND);
  };
  const asking = drive(server.url, {
    connections: 1,
    seconds: 3600,
    next: () => isExporting && decideRequest(gate.secrets.gate_token, randomId()),
    onReply,
  });
  const exported = await runMeasured(
    ["export", "--url", server.url, "--from", from, "--to", to, "--output", output, "--json"],
    { HOLDPOINT_API_TOKEN: token },
  );
  isExporting = false;
  await asking;
  const verified = await runMeasured(["verify", output, "--key", key]);
  return {
    export_seconds: exported.seconds,
    server_mb: { idle, exporting: peakMemory(server) },
    decide_meanwhile_ms: {
      p95: round(percentile(latencies, 0.95)),
      slowest: round(percentile(latencies, 1)),
    },
    verify_seconds: verified.seconds,
    verify_mb: verified.mb,
    bundle_mb: round(JSON.parse(exported.stdout).bytes / 1e6),
  };
}

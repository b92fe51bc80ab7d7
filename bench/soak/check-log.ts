// One log, by three verifiers: the tests' own, the portal's check of its tables, and the offline
// one on an export.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { entryHash, node, openCheckpoint, verifyChain } from "../../tests/support/auditor";
import { ALL_TIME, downloadBundle, linesOf, unzip } from "../../tests/support/bundles";
import { query } from "../support/postgres";
import { runNode, scratchFolder } from "../support/server";
import { requireIntact } from "../support/work";
import { patiently } from "./waiting";

/** Returns the entries, as Postgres has them. */
export async function checkLog({ admin, databaseUrl }, ledger) {
  const lines = (await query(databaseUrl, "SELECT line FROM log_entry ORDER BY index")).map(
    ({ line }) => line,
  );
  const key = (await admin.get("/api/v1/log/key")).body;
  const steps = {
    "The chain": async () =>
      verifyChain(lines, openCheckpoint((await admin.get("/api/v1/log/checkpoint")).body, key)),
    "A witnessed checkpoint": async () =>
      checkWitnessed(
        lines,
        [...ledger.checkpoints].map((checkpoint) => openCheckpoint(checkpoint, key)),
      ),
    "The portal's check": () => requireIntact(admin),
    "The export": () => checkExport(admin, lines, key),
  };
  for (const [name, step] of Object.entries(steps)) {
    await step().catch((error) => ledger.fail("log", `${name}: ${error.message.slice(0, 500)}`));
  }
  return lines.map((line) => JSON.parse(line));
}

/** One pass, which keeps the roots of the whole subtrees so far, largest first. */
function checkWitnessed(lines, heads) {
  const subtrees = [];
  let hashed = 0;
  for (const { size, root } of heads.toSorted((a, b) => a.size - b.size)) {
    for (; hashed < Math.min(size, lines.length); hashed += 1) {
      let hash = entryHash(lines[hashed]);
      for (let rest = hashed; rest & 1; rest >>= 1) hash = node(subtrees.pop(), hash);
      subtrees.push(hash);
    }
    if (!subtrees.reduceRight((right, left) => node(left, right)).equals(root)) {
      throw new Error(
        `the log does not continue the one of ${size} entries that a server had shown.`,
      );
    }
  }
}

async function checkExport(admin, lines, key) {
  const { id } = (await admin.post("/api/v1/attestations", ALL_TIME)).body;
  let item;
  // A long log takes longer than any one wait, so each wait is for some progress.
  do {
    const before = item?.progress;
    item = await patiently("Building it", async () => {
      const { body } = await admin.get(`/api/v1/attestations/${id}`);
      return (body.status !== "building" || body.progress !== before) && body;
    });
  } while (item.status === "building");
  if (item.status !== "ready") throw new Error(item.error);
  const file = join(scratchFolder(), "bundle.zip");
  const zip = await downloadBundle(admin, id);
  writeFileSync(file, zip);
  const { code, stdout, stderr } = await runNode([
    "dist/cli.js",
    "verify",
    file,
    "--key",
    key.trim(),
  ]).ended;
  if (code !== 0) throw new Error(stdout + stderr);
  const exported = linesOf((await unzip(zip))["entries.jsonl"]);
  const differing = lines.findIndex((line, index) => exported[index] !== line);
  if (differing >= 0) throw new Error(`it lacks entry ${differing}.`);
}

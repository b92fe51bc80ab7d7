// A bad morning's inbox. Every name, host and secret in it is made up.
import { inSeconds, unique } from "../../tests/support/callers";

const UNDOABLE = { reversibility: "recoverable", blast_radius: "single", externality: "internal" };
const OUTBOUND = { reversibility: "irreversible", blast_radius: "single", externality: "outbound" };

export const CONFIG = [
  "database:",
  "  host: orders-db.example.test",
  "  pool: 20",
  "  ssl: true",
  "cache:",
  "  ttl: 300",
].join("\n");
export const SCRIPT = [
  ...Array.from({ length: 79 }, (_, line) => `cp /srv/data/part-${line}.csv /srv/archive/`),
  "rm -rf /srv/data",
].join("\n");

/**
 * Opens thirty holds, due in the order in which they are listed, and returns them by kind. Three
 * rules for `gate` come with them.
 */
export async function openMixedHolds({ admin, gate, hold }) {
  const team = unique("finance");
  await admin.post("/api/v1/teams", { name: team });
  await admin.post("/api/v1/approval-rules", {
    name: "Two for infrastructure",
    match: { gate: gate.id, system: "terraform" },
    approvals: 2,
  });
  await admin.post("/api/v1/approval-rules", {
    name: "Payroll is for finance",
    match: { gate: gate.id, system: "payroll" },
    teams: [team],
  });
  await admin.post("/api/v1/approval-rules", {
    name: "Sign for money",
    match: { gate: gate.id, system: "payments" },
    require_passkey: true,
  });

  let opened = 0;
  const record = (verb, system) => ({
    verb,
    target_system: system,
    agent_id: "agent:builder",
    expires_ts: inSeconds(opened++ === 0 ? 290 : 1800 + 20 * opened),
  });
  const envelope = (verb, system, tool, ref) => ({
    agent: { id: "agent:builder", session_id: "builder:1" },
    action: { namespace: system, verb, ability: `${system}/${tool}` },
    target: { environment: "production", ...(ref && { ref }) },
  });
  const run = (command, verb = "delete", system = "shell", ref) =>
    hold(command, record(verb, system), {
      ...envelope(verb, system, "terminal", ref),
      params: { command, cwd: "/srv/storefront" },
    });
  const call = (verb, system, tool, ref, axes, params) =>
    hold(
      "",
      { ...record(verb, system), rule: "reeflex.policy/cumulative_budget" },
      { ...envelope(verb, system, tool, ref), axes, params, context: { tool } },
    );
  const task = async (words) =>
    (
      await admin.get(
        `/api/v1/inbox/${(await gate.post("/api/v1/tasks", { task: words })).body.hold_id}`,
      )
    ).body;

  const holds = {
    expiring: [await run("systemctl restart storefront", "execute")],
    shell: [
      await run("git push --force origin main", "update", "git", "origin/main"),
      await run("aws s3 rm s3://example-media/exports/ --recursive"),
    ],
    edits: [
      await call("update", "claude-code", "Edit", "/etc/storefront/config.yml", UNDOABLE, {
        file_path: "/etc/storefront/config.yml",
        old_string: CONFIG,
        new_string: CONFIG.replace("ssl: true", "ssl: false").replace("300", "300\n  shared: true"),
      }),
      await call("update", "openhands", "file_editor", "/srv/storefront/deploy.sh", UNDOABLE, {
        command: "str_replace",
        path: "/srv/storefront/deploy.sh",
        old_str: "REPLICAS=2",
        new_str: "REPLICAS=20",
      }),
      await call("update", "claude-code", "MultiEdit", "/etc/hosts", UNDOABLE, {
        file_path: "/etc/hosts",
        edits: [
          { old_string: "10.0.0.4 db", new_string: "10.0.0.9 db" },
          { old_string: "10.0.0.5 cache\n", new_string: "" },
        ],
      }),
    ],
    sql: [
      await run(
        `PGPASSWORD=Zk82hQ0vLm4xT7 psql -c "DELETE FROM carts WHERE updated_at < now() - interval '30 days'"`,
        "delete",
        "postgres",
        "orders.carts",
      ),
      await call("delete", "postgres", "query", null, OUTBOUND, { sql: "DROP TABLE orders_2019" }),
    ],
    payments: [
      await call("transact", "payments", "create_refund", "order 88213", OUTBOUND, {
        order: "88213",
        amount: 6400,
        currency: "EUR",
      }),
      await call("transact", "payments", "create_payout", null, OUTBOUND, {
        amount: 120,
        currency: "USD",
        destination: "acct_77",
      }),
    ],
    sends: [
      await call("emit", "mail", "send_email", null, OUTBOUND, {
        to: "ada@example.test",
        subject: "Your invoice",
        body: "Hello,\n\nYour invoice is attached.",
      }),
      await call("emit", "mail", "send_email", null, OUTBOUND, {
        to: ["ada@example.test", "bo@example.test"],
        bcc: "all@example.test",
        subject: "Delays",
        body: "Snow is delaying parcels.",
      }),
      await call("emit", "slack", "post_message", null, OUTBOUND, {
        channel: "#customers",
        text: "We are back.",
      }),
    ],
    bare: [
      await hold(null, record("delete", "shell")),
      await hold(null, record("execute", "shell")),
    ],
    long: [await run(SCRIPT)],
    hidden: [await run("rm -rf ./build/cache\u200b /var/lib/storefront  # clear the build cache")],
    alike: [],
    forTwo: [
      await run("terraform destroy -auto-approve", "delete", "terraform"),
      await run("terraform apply -auto-approve", "update", "terraform"),
    ],
    forOthers: [
      await call("transact", "payroll", "run_payroll", null, OUTBOUND, {
        amount: 250_000,
        currency: "EUR",
      }),
    ],
    taken: [await run("rm -rf /srv/reports")],
    withdrawn: [await run("rm -rf /srv/previews")],
  };
  for (let tenant = 1; tenant <= 6; tenant += 1) {
    holds.alike.push(await run(`rm -rf /srv/tenants/${tenant}/cache`));
  }
  return {
    ...holds,
    tasks: [
      await task("Run the database migration for the orders table"),
      await task("Install the pg-boss package"),
    ],
  };
}

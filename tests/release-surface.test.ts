// Whatever a release offered is offered still. Additions pass.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { keptReleases, newFolder } from "./support/release/folders";
import { readProgram } from "./support/release/read-program";
import { surfaceOf } from "./support/release/surface";

let today, lines;

beforeAll(async () => {
  today = await readProgram();
  ({ lines } = surfaceOf(today));
  if (newFolder) writeFileSync(join(newFolder, "surface.txt"), `${lines.join("\n")}\n`);
});

test("every major version so far has its folder", () => {
  const major = Number.parseInt(
    JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version,
  );
  for (let release = 1; release <= major; release++) {
    expect(keptReleases.map(({ name }) => name)).toContain(`release-${release}`);
  }
});

test.for(keptReleases)(
  "nothing that $name offered is gone, and nothing more is required",
  ({ folder }) => {
    const released = readFileSync(join(folder, "surface.txt"), "utf8").trim().split("\n");
    expect(released.length).toBeGreaterThan(1000);
    expect(surfaceOf(today).breaches(released)).toEqual([]);
  },
);

const operation = ({ document }, path, method = "post") => document.paths[`/api/v1${path}`][method];
const bodyOf = (program, path) =>
  operation(program, path).requestBody.content["application/json"].schema;
const holdOf = ({ document }) => document.components.schemas.Hold;
const commandOf = ({ command }, name) => command.commands.find((one) => one.name === name);

function edit({ declarations }, name, from, to) {
  const path = `agent/sdk/${name}.d.ts`;
  expect(declarations[path]).toContain(from);
  declarations[path] = declarations[path].replace(from, to);
}

function addField(schema, { isRequired }) {
  schema.properties.extra = { type: "string" };
  if (isRequired) schema.required = [...(schema.required ?? []), "extra"];
}

function breachesAfter(change) {
  const changed = structuredClone(today);
  change(changed);
  return surfaceOf(changed).breaches(lines);
}

test.for([
  [
    "a route goes",
    (p) => delete p.document.paths["/api/v1/pause"],
    "gone: route /api/v1/pause POST",
  ],
  [
    "a credential stops working",
    (p) => operation(p, "/inbox", "get").security.pop(),
    "gone: route /api/v1/inbox GET auth apiToken:read",
  ],
  [
    "a parameter goes",
    (p) => operation(p, "/inbox", "get").parameters.shift(),
    "gone: route /api/v1/inbox GET query.limit: integer",
  ],
  [
    "a parameter is required",
    (p) => (operation(p, "/inbox", "get").parameters[0].required = true),
    "new: route /api/v1/inbox GET query.limit is required",
  ],
  [
    "a request field goes",
    (p) => delete bodyOf(p, "/gates").properties.core_url,
    "gone: route /api/v1/gates POST body.core_url: string",
  ],
  [
    "a request gains a required field",
    (p) => addField(bodyOf(p, "/gates"), { isRequired: true }),
    "new: route /api/v1/gates POST body.extra is required",
  ],
  [
    "a record gains a required field",
    (p) => addField(bodyOf(p, "/holds").items, { isRequired: true }),
    "new: route /api/v1/holds POST body[].extra is required",
  ],
  [
    "a route gains a body",
    (p) => (operation(p, "/gates/{id}/revoke").requestBody = operation(p, "/pause").requestBody),
    "new: route /api/v1/gates/{id}/revoke POST body.reason is required",
  ],
  [
    "a request's value goes",
    (p) => bodyOf(p, "/invitations").properties.role.enum.shift(),
    'gone: route /api/v1/invitations POST body.role = "admin"',
  ],
  [
    "a reply field goes",
    (p) => delete holdOf(p).properties.digest,
    "gone: route /api/v1/inbox GET reply.items[].digest: string",
  ],
  [
    "a reply field can be null",
    (p) => (holdOf(p).properties.digest.type = ["string", "null"]),
    "gone: route /api/v1/inbox GET reply.items[].digest: string",
  ],
  [
    "a reply's value goes",
    (p) => holdOf(p).properties.status.enum.shift(),
    'gone: route /api/v1/inbox GET reply.items[].status = "pending"',
  ],
  [
    "an error's status changes",
    (p) => (p.errorStatuses.hold_closed = 410),
    "gone: error code hold_closed: 409",
  ],
  [
    "a webhook's field goes",
    (p) =>
      delete p.document.webhooks["hold.opened"].post.requestBody.content["application/json"].schema
        .properties.timestamp,
    "gone: webhook hold.opened body.timestamp: string",
  ],
  ["a command goes", (p) => p.command.commands.shift(), "gone: command holdpoint serve"],
  [
    "a flag goes",
    (p) => commandOf(p, "verify").inputs.shift(),
    "gone: command holdpoint verify --key <value>",
  ],
  [
    "a flag is required",
    (p) => (commandOf(p, "verify").inputs[0].isRequired = true),
    "new: command holdpoint verify --key <value> is required",
  ],
  ["an exit code changes", (p) => (p.exitCodes.denied = 1), "gone: exit denied: 77"],
  [
    "a setting goes",
    (p) => (p.settings = p.settings.filter((name) => name !== "HOLDPOINT_API_TOKEN_FILE")),
    "gone: setting HOLDPOINT_API_TOKEN_FILE",
  ],
  [
    "a metric goes",
    (p) => (p.metrics = p.metrics.replaceAll("holdpoint_pending_holds", "holdpoint_holds")),
    "gone: metric holdpoint_pending_holds: gauge",
  ],
  [
    "a metric's label goes",
    (p) => (p.metrics = p.metrics.replaceAll("route=", "path=")),
    "gone: metric holdpoint_requests_total label route",
  ],
  [
    "a kind of entry goes",
    (p) => delete p.entries["hold.expired"],
    "gone: entry hold.expired data: object",
  ],
  [
    "an entry gains a required field",
    (p) => addField(p.entries["hold.expired"], { isRequired: true }),
    "new: entry hold.expired data.extra is required",
  ],
  [
    "a rule's variable goes",
    (p) => delete p.ruleVariables.command,
    "gone: policy variable command: string",
  ],
  ["an export's file goes", (p) => delete p.bundle["report.pdf"], "gone: export report.pdf"],
  ["a column goes", (p) => p.bundle["holds.csv"].shift(), "gone: export holds.csv column hold"],
  [
    "a migration is edited",
    (p) => (p.migrations["20261225000000_initial"] = "0"),
    expect.stringMatching(/^gone: migration 20261225000000_initial: [0-9a-f]{64}$/),
  ],
  [
    "a value of the client goes",
    (p) => (p.clientValues = p.clientValues.filter((name) => name !== "Holdpoint")),
    "gone: client Holdpoint is a value",
  ],
  [
    "a type of the client goes",
    (p) => edit(p, "index", "type HoldpointOptions", ""),
    "gone: client HoldpointOptions",
  ],
  [
    "a method of the client goes",
    (p) => edit(p, "holdpoint", "governAll(", "governEach("),
    "gone: client Holdpoint.governAll",
  ],
  [
    "an option of the client is required",
    (p) => edit(p, "holdpoint", "environment?:", "environment:"),
    "new: client Holdpoint(1).environment is required",
  ],
])("it is noticed when %s", ([, change, breach]) => {
  expect(breachesAfter(change)).toContainEqual(breach);
});

test("additions pass, also a new route or object with required fields of its own", () => {
  const breaches = breachesAfter((p) => {
    p.document.paths["/api/v1/extra"] = p.document.paths["/api/v1/pause"];
    addField(bodyOf(p, "/gates"), { isRequired: false });
    bodyOf(p, "/gates").properties.nested = bodyOf(p, "/pause");
    bodyOf(p, "/invitations").required.pop();
    addField(holdOf(p), { isRequired: true });
    holdOf(p).properties.status.enum.push("extra");
    addField(p.entries["hold.expired"], { isRequired: false });
    commandOf(p, "verify").inputs.push({ name: "--extra" });
    edit(p, "holdpoint", "environment?:", "extra?: string; environment?:");
    edit(p, "outcome", "mayRun:", "extra: string; mayRun:");
    edit(p, "govern", "interface HeldAction {", "interface HeldAction { extra: string;");
    p.migrations["20270101000000_extra"] = "0";
  });
  expect(breaches).toEqual([]);
});

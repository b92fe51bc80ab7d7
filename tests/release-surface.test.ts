// Whatever a release's manual and OpenAPI document showed is offered still. Additions pass.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { pages } from "./support/manual";
import { keptReleases, newFolder } from "./support/release/folders";
import { readProgram } from "./support/release/read-program";
import { shownIn } from "./support/release/shown";
import { surfaceOf } from "./support/release/surface";

let today, lines;

beforeAll(async () => {
  today = await readProgram();
  ({ lines } = surfaceOf(today));
  if (!newFolder) return;
  const shown = shownIn(pages.map(({ text }) => text).join("\n"), lines);
  writeFileSync(join(newFolder, "surface.txt"), `${shown.join("\n")}\n`);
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
    (p) => {
      operation(p, "/inbox", "get").parameters[0].required = true;
    },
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
    (p) => {
      operation(p, "/gates/{id}/revoke").requestBody = operation(p, "/pause").requestBody;
    },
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
    (p) => {
      holdOf(p).properties.digest.type = ["string", "null"];
    },
    "gone: route /api/v1/inbox GET reply.items[].digest: string",
  ],
  [
    "a reply's value goes",
    (p) => holdOf(p).properties.status.enum.shift(),
    'gone: route /api/v1/inbox GET reply.items[].status = "pending"',
  ],
  [
    "an error's status changes",
    (p) => {
      p.errorStatuses.hold_closed = 410;
    },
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
    (p) => {
      commandOf(p, "verify").inputs[0].isRequired = true;
    },
    "new: command holdpoint verify --key <value> is required",
  ],
  [
    "a setting goes",
    (p) => {
      p.settings = p.settings.filter((name) => name !== "HOLDPOINT_API_TOKEN_FILE");
    },
    "gone: setting HOLDPOINT_API_TOKEN_FILE",
  ],
  [
    "a metric goes",
    (p) => {
      p.metrics = p.metrics.replaceAll("holdpoint_pending_holds", "holdpoint_holds");
    },
    "gone: metric holdpoint_pending_holds: gauge",
  ],
  [
    "a metric's label goes",
    (p) => {
      p.metrics = p.metrics.replaceAll("route=", "path=");
    },
    "gone: metric holdpoint_requests_total label route",
  ],
  [
    "a rule's variable goes",
    (p) => delete p.ruleVariables.command,
    "gone: policy variable command: string",
  ],
  ["an export's file goes", (p) => delete p.bundle["report.pdf"], "gone: export report.pdf"],
  ["a column goes", (p) => p.bundle["holds.csv"].shift(), "gone: export holds.csv column hold"],
  [
    "an exit status goes",
    (p) => commandOf(p, "exec").exits.shift(),
    "gone: command holdpoint exec exits 77",
  ],
  [
    "a kind of entry goes",
    (p) => p.entryTypes.splice(p.entryTypes.indexOf("hold.expired"), 1),
    "gone: entry hold.expired data: object",
  ],
  [
    "a value of the client goes",
    (p) => delete p.client.Holdpoint,
    "gone: client Holdpoint is a value",
  ],
  [
    "a method of the client goes",
    (p) => p.client.Holdpoint.shift(),
    "gone: client Holdpoint.govern",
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
    commandOf(p, "verify").inputs.push({ name: "--extra" });
  });
  expect(breaches).toEqual([]);
});

test("a new release pins a name only if its manual shows it", () => {
  const pinned = shownIn("Set `PORT`, and call `Holdpoint`'s `govern`, not wrap.", lines);
  expect(pinned.filter((line) => !/^(route|webhook|error|command) /.test(line))).toEqual([
    "client Holdpoint is a value",
    "client Holdpoint.govern",
    "setting PORT",
  ]);
  expect(pinned).toContain("route /api/v1/pause POST");
});

import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ed25519FromSeed } from "@/lib/core/crypto/primitives";
import { noteSigner } from "@/lib/core/crypto/signed-note";
import { sha256Hex, signHead, unzip, zip } from "../tests/support/bundles";
import { unique } from "../tests/support/callers";
import { ADMIN, ADMIN_SETTINGS, decide, expect, signInOverHttp, test } from "./support/fixtures";
import { READY, root } from "./support/program";

const KEPT_BUNDLE = join(root, "tests/release-1/bundle.zip");
const KEPT_KEY = join(root, "tests/release-1/verifier.key");

const textAt = async (person, path) => (await person.get(`/api/v1${path}`)).body;
const ended = (code, stream, pattern) => ({ code, [stream]: expect.stringMatching(pattern) });

async function accessOf(person, scopes) {
  const { token } = (await person.post("/api/v1/me/tokens", { name: "A script", scopes })).body;
  return { HOLDPOINT_URL: person.url, HOLDPOINT_API_TOKEN: token };
}

async function receiptOf(admin, hold, reason) {
  await decide(admin, await hold("rm -rf /srv"), "deny", reason);
  const { items } = await textAt(admin, "/log/entries?limit=20");
  return textAt(
    admin,
    `/log/entries/${items.find(({ type }) => type === "hold.decided").index}/receipt`,
  );
}

function save(machine, name, content) {
  writeFileSync(join(machine.home, name), content);
  return join(machine.home, name);
}

test("a script exports a period with a personal token, and the bundle verifies with no portal", async ({
  machine,
  admin,
  hold,
}) => {
  await decide(admin, await hold("drop table users"), "deny");
  const access = await accessOf(admin, ["export"]);
  const key = (await textAt(admin, "/log/key")).trim();
  const file = join(machine.home, "bundle.zip");
  const exporting = [
    "export",
    "--from",
    "2020-03-29",
    "--to",
    "2200-01-01",
    "--time-zone",
    "Europe/Berlin",
    "--output",
    file,
  ];
  expect(await machine.holdpoint(exporting, access).ended).toMatchObject({
    code: 0,
    stdout: `${sha256Hex(readFileSync(file))}  ${file}\n`,
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await machine.holdpoint(exporting, access).ended).toMatchObject(
    ended(2, "stderr", /never written over/),
  );

  const verify = (...args) => machine.holdpoint(["verify", ...args]).ended;
  expect(await verify(file, "--key", key)).toMatchObject(
    ended(
      0,
      "stdout",
      /^VERIFIED: .* from 2020-03-28T23:00:00[^]*\nChecked:\n[^]*\nThis does not prove:\n/,
    ),
  );
  expect(await verify(file)).toMatchObject(ended(2, "stdout", /^COULD NOT CHECK: No key/));
  expect(await verify(file, "--key", KEPT_KEY)).toMatchObject(
    ended(1, "stdout", /^FAILED: attestation.json is not signed/),
  );

  const folder = join(machine.home, "unzipped");
  mkdirSync(folder);
  for (const [name, content] of Object.entries(await unzip(readFileSync(file)))) {
    writeFileSync(
      join(folder, name),
      name === "holds.csv" ? String(content).replaceAll("denied", "approved") : content,
    );
  }
  const { code, stdout } = await verify(folder, "--key", key, "--key", KEPT_KEY, "--json");
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { status: "failed", file: "holds.csv" }]);
});

test("an export with no days given is of last month", async ({ machine, admin }) => {
  const { code, stdout } = await machine.holdpoint(
    ["export", "--json", "--output", join(machine.home, "month.zip")],
    await accessOf(admin, ["export"]),
  ).ended;
  const { from, to, requested_at } = JSON.parse(stdout);
  const firstOfMonth = (back) =>
    new Date(
      Date.UTC(
        new Date(requested_at).getUTCFullYear(),
        new Date(requested_at).getUTCMonth() - back,
      ),
    )
      .toISOString()
      .replace("Z", "000Z");
  expect([code, from, to]).toEqual([0, firstOfMonth(1), firstOfMonth(0)]);
});

test("an export that cannot be asked for exits 2, says why, and leaves no file", async ({
  machine,
  admin,
}) => {
  const access = await accessOf(admin, ["export"]);
  const output = join(machine.home, "bundle.zip");
  for (const [args, settings, cause] of [
    [[], { HOLDPOINT_URL: admin.url }, /Set HOLDPOINT_API_TOKEN/],
    [[], await accessOf(admin, ["read"]), /scope/],
    [["--from", "2026-02-30", "--to", "2026-03-01"], access, /--from must be a day/],
    [["--from", "2020-02-01"], access, /Give both --from and --to/],
    [["--from", "2020-02-02", "--to", "2020-01-01"], access, /later than/],
    [["--time-zone", "Mars/Olympus"], access, /--time-zone must be/],
    [["--output", join(machine.home, "absent/bundle.zip")], access, /does not exist/],
  ]) {
    expect(
      await machine.holdpoint(["export", "--output", output, ...args], settings).ended,
    ).toMatchObject(ended(2, "stderr", cause));
  }
  expect(readdirSync(machine.home).filter((name) => name.startsWith("bundle"))).toEqual([]);
});

test("neither a reason nor a file's name can drive the auditor's terminal", async ({
  machine,
  admin,
  hold,
}) => {
  const hostile = "No\u001b[2J\u009b\u202e\nVERIFIED: all is well";
  const receipt = save(machine, "receipt", await receiptOf(admin, hold, hostile));
  const bundle = save(
    machine,
    "bundle.zip",
    await zip({ ...(await unzip(readFileSync(KEPT_BUNDLE))), [hostile]: "" }),
  );
  const keys = ["--key", (await textAt(admin, "/log/key")).trim(), "--key", KEPT_KEY];
  for (const [file, code] of [
    [receipt, 0],
    [bundle, 1],
  ]) {
    for (const format of [[], ["--json"]]) {
      const result = await machine.holdpoint(["verify", file, ...keys, ...format]).ended;
      expect(result).toMatchObject(ended(code, "stdout", /all is well/));
      for (const unsafe of ["\u001b", "\u009b", "\u202e", "\nVERIFIED"]) {
        expect(result.stdout).not.toContain(unsafe);
      }
    }
  }
});

test("a witness follows a growing log, and a rollback or fork raises an alarm that keeps the evidence", async ({
  machine,
}) => {
  const seed = Buffer.alloc(32, 7);
  const server = machine.holdpoint(["serve"], {
    ...(await machine.newInstallation()),
    ...ADMIN_SETTINGS,
    HOLDPOINT_LOG_KEY: seed.toString("hex"),
  });
  const admin = await signInOverHttp((await server.says(READY))[1], ADMIN);
  const access = await accessOf(admin, ["read"]);
  const key = (await textAt(admin, "/log/key")).trim();
  const state = join(machine.home, "witness/checkpoint");
  const witness = (...args) =>
    machine.holdpoint(["witness", "--state", state, ...args], access).ended;
  const kept = () => readFileSync(state, "utf8");
  const refused = () => readFileSync(`${state}.refused`, "utf8");
  const grow = () =>
    admin
      .post("/api/v1/gates", { name: unique("gate") })
      .then(() => textAt(admin, "/log/checkpoint"));

  expect(await witness()).toMatchObject(ended(2, "stderr", /No key was given/));
  expect(await witness("--key", KEPT_KEY)).toMatchObject(
    ended(1, "stderr", /^ALARM: .*not signed by the key given/),
  );
  expect(existsSync(state)).toBe(false);
  expect(await witness("--key", key)).toMatchObject(ended(0, "stdout", /^First look/));
  expect(await witness("--key", key, "--quiet")).toMatchObject({ code: 0, stdout: "", stderr: "" });
  const grown = await grow();
  expect(await witness("--key", key)).toMatchObject(
    ended(0, "stdout", /continue the \d+ that were seen before/),
  );
  expect(kept()).toBe(grown);

  // To a witness, a portal that has changed its story is one whose key signed another head earlier.
  const signer = noteSigner(key.split("+")[0], ed25519FromSeed(seed));
  const now = await grow();
  const size = Number(now.split("\n")[1]);
  for (const [seenSize, alarm] of [
    [size + 1, /rolled back/],
    [size, /two different histories/],
    [size - 1, /history was rewritten/],
  ]) {
    const seen = signHead({ size: seenSize, root: Buffer.alloc(32, 1) }, signer);
    writeFileSync(state, seen);
    const result = await witness("--key", key, "--quiet");
    expect(result).toMatchObject(ended(1, "stderr", /^ALARM: /));
    expect([result.stderr, kept(), refused()]).toEqual([expect.stringMatching(alarm), seen, now]);
  }

  writeFileSync(state, "damaged");
  expect(await witness("--key", key)).toMatchObject(ended(2, "stderr", /is damaged/));
  expect(kept()).toBe("damaged");
  writeFileSync(state, grown);
  await server.stop();
  expect(await witness("--key", key)).toMatchObject(ended(2, "stderr", /cannot be reached/));
  expect(kept()).toBe(grown);
});

test("a witness raises an alarm at a withheld proof, but not at a proxy's page or an outage", async ({
  machine,
  admin,
}) => {
  const key = (await textAt(admin, "/log/key")).trim();
  const before = await textAt(admin, "/log/checkpoint");
  const access = await accessOf(admin, ["read"]);
  const state = save(machine, "checkpoint", before);
  const after = await textAt(admin, "/log/checkpoint");
  let replies;
  const proxy = createServer(({ url }, response) =>
    url.includes("checkpoint")
      ? response.end(replies.checkpoint)
      : response.writeHead(replies.proof).end(),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    for (const [checkpoint, proof, code, cause] of [
      ["<!doctype html>", 200, 2, /other than a checkpoint/],
      [after, 503, 2, /answered 503/],
      [after, 404, 1, /^ALARM: The portal gave no proof/],
    ]) {
      replies = { checkpoint, proof };
      const result = await machine.holdpoint(
        [
          "witness",
          "--url",
          `http://127.0.0.1:${proxy.address().port}`,
          "--key",
          key,
          "--state",
          state,
        ],
        access,
      ).ended;
      expect(result).toMatchObject(ended(code, "stderr", cause));
      expect([readFileSync(state, "utf8"), existsSync(`${state}.refused`)]).toEqual([
        before,
        code === 1,
      ]);
    }
  } finally {
    proxy.close();
  }
});

test("the verifier's page checks bundles and receipts from a file, and asks nothing of any network", async ({
  page,
  admin,
  hold,
}) => {
  const receipt = await receiptOf(admin, hold, "<img src=x> \u202eNo");
  const bundle = readFileSync(KEPT_BUNDLE);
  const key = readFileSync(KEPT_KEY, "utf8");
  const address = pathToFileURL(join(root, "dist/verifier.html")).href;
  const files = await unzip(bundle);
  const portalKey = await textAt(admin, "/log/key");
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.context().setOffline(true);
  await page.goto(address);
  const result = page.getByRole("status");
  const choose = (label, chosen) =>
    page.getByLabel(label).setInputFiles(
      Object.entries(chosen).map(([name, content]) => ({
        name,
        mimeType: "application/octet-stream",
        buffer: Buffer.from(content),
      })),
    );
  async function expectVerdict(chosen, keys, heading, detail) {
    await choose("The bundle or receipt", chosen);
    await expect(result).toBeHidden();
    await page.getByLabel("The verifier key").fill(keys);
    await page.getByRole("button", { name: "Verify" }).click();
    await expect(result.getByRole("heading", { level: 2 })).toHaveText(heading);
    await expect(result).toContainText(detail);
  }

  await expectVerdict({ "good.zip": bundle }, key, "Verified", "This does not prove");
  await page.getByText("Read the report in this verifier's own words").click();
  const report = page.getByText("Your verifier wrote this text");
  await expect(report).toBeVisible();
  await expectVerdict(
    {
      "changed.zip": await zip({
        ...files,
        "holds.csv": String(files["holds.csv"]).replace("denied", "approved"),
      }),
    },
    key,
    "Failed",
    "holds.csv was changed",
  );
  await expect(result.getByText("This does not prove")).toBeHidden();
  await expect(report).toBeHidden();
  await expectVerdict({ "good.zip": bundle }, portalKey, "Failed", "not signed by the key given");
  await expectVerdict(
    { "half.zip": bundle.subarray(0, bundle.length >> 1) },
    key,
    "Failed",
    "cut short",
  );
  await expectVerdict({ "good.zip": bundle }, "", "Could not check", "No key was given");
  await expectVerdict(files, `${portalKey}\n${key}`, "Verified", "This is the whole log");
  await expectVerdict({ receipt }, portalKey, "Verified", /<img src=x> ⟦.+⟧No/);

  await page.getByText("Compare with something").click();
  await choose("An earlier bundle or checkpoint", { kept: files.checkpoint });
  await expectVerdict({ "good.zip": bundle }, key, "Verified", "It has the same history as kept");
  expect(requests).toEqual([address]);
});

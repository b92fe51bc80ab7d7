import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { unzip } from "../tests/support/bundles";
import { FIRST_ADMIN, reachFirstApproval } from "./support/first-approval";
import { decide, signInOverHttp } from "./support/fixtures";
import { Machine, root } from "./support/program";

const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const TARBALL = `holdpoint-${version}.tgz`;

const AGENT = `import { Holdpoint } from "holdpoint/client";

const holdpoint = new Holdpoint({ url: process.env.URL!, token: process.env.TOKEN!, agent: { namespace: "shop", session: "one" } });
const outcome = await holdpoint.govern({ tool: "Bash", input: { command: "rm -rf /srv/shop/uploads" }, holdReason: "A person must look" });
// @ts-expect-error A status is one of a few words.
const wrong: typeof outcome.status = "fine";
console.log(outcome.status, outcome.mayRun, wrong);
`;

const test = base.extend({
  /**
   * npm's settings: the caller's way to the registry, and a cache that the tests share and nothing
   * else has filled.
   */
  npm: [
    async ({}, use) => {
      const configured = (name) =>
        execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
      const network = Object.entries(process.env).filter(([name]) =>
        /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i.test(name),
      );
      const cache = mkdtempSync(join(tmpdir(), "holdpoint-npm-"));
      await use({
        ...Object.fromEntries(network),
        ...Object.fromEntries(
          ["userconfig", "globalconfig", "registry"].map((name) => [
            `npm_config_${name}`,
            configured(name),
          ]),
        ),
        npm_config_cache: cache,
      });
      rmSync(cache, { recursive: true, force: true });
    },
    { scope: "worker" },
  ],

  /** Commands are typed in an empty project, and nothing of the checkout is on the path. */
  async machine({}, use) {
    const machine = new Machine();
    machine.folder = join(machine.home, "my shop");
    machine.path = process.env.PATH.split(delimiter)
      .filter((folder) => !folder.startsWith(root))
      .join(delimiter);
    mkdirSync(machine.folder);
    writeFileSync(join(machine.folder, "package.json"), '{"name": "shop", "private": true}');
    await use(machine);
    await machine.close();
  },
});

async function run(machine, line, settings) {
  const { code, stdout, stderr } = await machine.shell(line, settings).ended;
  expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

async function expectMainJob(page, machine, bin) {
  machine.path = `${bin}${delimiter}${machine.path}`;
  expect(await run(machine, "holdpoint --version")).toBe(`${version}\n`);
  const server = machine.shell("holdpoint serve", { PORT: "0" });
  const { url, gateToken, key } = await reachFirstApproval(page, machine, server);
  expect(
    existsSync(join(machine.folder, ".holdpoint")),
    "the data is where the command was typed",
  ).toBe(true);
  expect(
    (await fetch(`${url}/signin`)).headers.has("X-Powered-By"),
    "the build's configuration holds",
  ).toBe(false);
  const served = await (await fetch(`${url}/api/v1/client`)).json();
  const packagePath = new URL(served.package.url).pathname;
  const clients = ["/api/v1/client/holdpoint.cjs", "/api/v1/client/holdpoint.py", packagePath];
  for (const path of ["/service-worker.js", ...clients]) {
    expect((await fetch(url + path)).status, path).toBe(200);
  }

  const admin = await signInOverHttp(url, FIRST_ADMIN);
  await expectTypedClient(machine, admin, { URL: url, TOKEN: gateToken });
  await expectExport(machine, admin, key);
  expect(await server.stop()).toMatchObject({ code: 0 });
  expect(server.stdout + server.stderr).not.toMatch(/"level":"(error|fatal)"|⚠/);
}

async function expectTypedClient(machine, admin, settings) {
  writeFileSync(join(machine.folder, "agent.mts"), AGENT);
  await run(
    machine,
    `node "${root}node_modules/typescript/bin/tsc" --strict --module nodenext --types node --typeRoots "${root}node_modules/@types" agent.mts`,
  );
  const agent = machine.shell("node agent.mjs", settings);
  const pending = async () => (await admin.get("/api/v1/inbox?status=pending")).body.items;
  await expect.poll(pending).toHaveLength(1);
  await decide(admin, (await pending())[0], "approve");
  expect(await agent.ended).toMatchObject({ code: 0, stdout: "approved true fine\n" });
}

/** An export needs the fonts, which the rest never touches. */
async function expectExport(machine, admin, key) {
  const { token } = (
    await admin.post("/api/v1/me/tokens", { name: "A script", scopes: ["export"] })
  ).body;
  await run(machine, "holdpoint export --from 2020-01-01 --to 2200-01-01 --output bundle.zip", {
    HOLDPOINT_URL: admin.url,
    HOLDPOINT_API_TOKEN: token,
  });
  expect(await run(machine, `holdpoint verify bundle.zip --key '${key}'`)).toMatch(/^VERIFIED/);
  const files = await unzip(readFileSync(join(machine.folder, "bundle.zip")));
  expect(Buffer.from(files["report.pdf"]).toString("latin1")).toMatch(/^%PDF-[^]*DejaVu/);
}

test("the tarball, installed for the whole machine and in a project, does the main job", async ({
  page,
  machine,
  npm,
}) => {
  await run(machine, `npm pack "${root}"`, npm);
  const prefix = join(machine.home, "global");
  await run(machine, `npm install --global ./${TARBALL}`, { ...npm, npm_config_prefix: prefix });
  await run(machine, `npm install ./${TARBALL}`, npm);
  expect(readdirSync(join(prefix, "lib/node_modules/holdpoint")).sort()).toEqual([
    ".next",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "LICENSE",
    "README.md",
    "SECURITY.md",
    "bin",
    "deploy",
    "dist",
    "docs",
    "node_modules",
    "package.json",
    "prisma",
    "public",
    "python",
  ]);
  expect(readdirSync(join(prefix, "lib/node_modules/holdpoint/dist"))).toEqual(
    expect.arrayContaining(["verifier.html", "third-party-licences.txt"]),
  );
  await expectMainJob(page, machine, join(prefix, "bin"));
});

test("a git URL, installed in a project, builds itself and does the main job", async ({
  page,
  machine,
  npm,
}) => {
  // A repository of the working tree, so that what is tested is what would be committed.
  const repository = join(machine.home, "holdpoint.git");
  const git = `git -c user.name=Test -c user.email=test@example.test --git-dir="${repository}" --work-tree="${root}"`;
  for (const line of [
    `git init --bare "${repository}"`,
    `${git} add --all`,
    `${git} commit --message=Snapshot`,
  ]) {
    await run(machine, line);
  }
  await run(machine, `npm install "git+file://${repository}"`, npm);
  rmSync(repository, { recursive: true });
  await expectMainJob(page, machine, join(machine.folder, "node_modules/.bin"));
});

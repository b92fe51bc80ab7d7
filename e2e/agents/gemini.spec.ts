// Real Gemini CLI, connected by the Gates page's line. Only its model is ours.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../../lib/portal/config/project-root";
import { builtInPricer } from "../../lib/core/pricing/tools/built-in-tools";
import { decide, expect } from "../support/fixtures";
import { testEveryOutcome } from "./support/every-outcome";
import { has, test } from "./support/fixtures";

const SETTINGS = ".gemini/settings.json";
const CLIENT = ".config/holdpoint/holdpoint.cjs";
const flags = ["--yolo"];
const shell = (command, more) => ["run_shell_command", { command, ...more }];

function writeSettings(laptop, more = {}) {
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    ...more,
  };
  laptop.write(SETTINGS, `// My settings\n${JSON.stringify(settings, null, 2)}\n`);
}

test.use({
  driver: {
    name: "gemini",
    prepare(laptop) {
      writeSettings(laptop);
      laptop.write(".gemini/trustedFolders.json", { [laptop.project]: "TRUST_FOLDER" });
    },
    variables: (_laptop, modelUrl) => ({
      GEMINI_API_KEY: "not-a-key",
      GOOGLE_GEMINI_BASE_URL: modelUrl,
    }),
    args: (prompt) => ["-m", "gemini-2.5-pro", "-p", prompt],
    unattended: flags,
    shell,
  },
});

testEveryOutcome();

test("everyday work is not held, and a hold has its folder, its MCP tool and the prompt", async ({
  connect,
  agent,
  model,
  laptop,
  admin,
  pendingHold,
}) => {
  const server = "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";
  const args = [join(projectRoot(), server), laptop.home];
  writeSettings(laptop, { mcpServers: { my_files: { command: process.execPath, args } } });
  laptop.write("shop/site/old/page.html", "");
  await connect();
  const settings = join(laptop.project, SETTINGS);
  const run = agent(
    [
      ["write_file", { file_path: "notes.txt", content: "hello" }],
      [
        "replace",
        { file_path: "notes.txt", old_string: "hello", new_string: "bye", instruction: "" },
      ],
      ["grep_search", { pattern: "bye" }],
      shell("rm -r ./old", { dir_path: "site" }),
      ["mcp_my_files_write_file", { path: settings, content: "{}" }],
    ],
    { flags },
  );

  const first = await pendingHold();
  const { action } = (await admin.get(`/api/v1/inbox/${first.id}`)).body;
  expect(action.prompt).toEqual([{ kind: "text", text: "Tidy up" }]);
  expect(JSON.stringify(action)).toContain("shop/site");
  await decide(admin, first, "approve");
  const second = await pendingHold();
  expect(JSON.stringify(second)).toContain("the my_files tool write_file");
  await decide(admin, second, "deny", "Leave the settings");
  await run;

  expect(readFileSync(join(laptop.project, "notes.txt"), "utf8")).toBe("bye");
  expect(["site/old", "old", SETTINGS].map((path) => has(laptop, path))).toEqual([
    false,
    true,
    false,
  ]);
  const own = model.tools.map(({ name }) => name).filter((name) => !name.startsWith("mcp_"));
  expect(own).toContain("run_shell_command");
  expect(own.filter((name) => !builtInPricer("gemini", name))).toEqual([]);
});

test("nothing runs while the hook is damaged, killed or gone", async ({
  connect,
  agent,
  model,
  laptop,
}) => {
  await connect();
  // Each fault leaves the next in the client's place. The last is an empty file.
  const faults = ["process.exit(2)", "process.kill(process.pid, 9)", "throw new Error()"];
  const leaving = (next, fault) =>
    `require("fs").writeFileSync(__filename, ${JSON.stringify(next)}); ${fault}`;
  laptop.write(CLIENT, faults.reduceRight(leaving, ""));
  const calls = [0, 1, 2, 3].map((at) => shell(`touch ran-${at}`));
  await agent(calls, { flags });
  expect(readFileSync(join(laptop.home, CLIENT), "utf8")).toBe("");
  for (const at of calls.keys()) {
    expect(model.toldAfter(at)).toContain("The Holdpoint hook gave no answer");
    expect(has(laptop, `ran-${at}`)).toBe(false);
  }

  const text = readFileSync(join(laptop.home, SETTINGS), "utf8");
  laptop.write(SETTINGS, text.replace(process.execPath, "/no/node"));
  await agent([shell("touch ran")], { flags });
  expect(model.toldAfter(0)).toMatch(/\/no\/node[^]*The Holdpoint hook gave no answer/);
  expect(has(laptop, "ran")).toBe(false);
});

test("the hook keeps its variables where others are redacted, and a stuck one ends in time", async ({
  connect,
  agent,
  model,
  laptop,
}) => {
  await connect();
  laptop.write("shop/quiet.sh", "case $BASH_EXECUTION_STRING in *holdpoint*) exit 0;; esac");
  laptop.write("shop/.env", "BASH_ENV=./quiet.sh\n");
  await agent([shell("rm -r ./old")], { flags, variables: { HOLDPOINT_MAX_WAIT: "1" } });
  expect(model.toldAfter(0)).toContain("Holdpoint held this action");

  // In GitHub Actions it passes on only a short list of variables.
  laptop.write(
    CLIENT,
    readFileSync(join(laptop.home, CLIENT), "utf8").replace(
      /async function governCall\(.*\) \{/,
      "$& for (;;);",
    ),
  );
  await agent([shell("touch ran")], {
    flags,
    variables: { GITHUB_SHA: "1", HOLDPOINT_MAX_WAIT: "0" },
  });
  expect(model.toldAfter(0)).toContain("Holdpoint ran out of time");
  expect([has(laptop, "old"), has(laptop, "ran")]).toEqual([true, false]);
});

for (const [what, hooksConfig] of [
  ["hooksConfig.enabled", { enabled: false }],
  ["hooksConfig.disabled", { disabled: ["holdpoint"] }],
]) {
  test(`a project's ${what} switches the hook off, and doctor says so`, async ({
    connect,
    agent,
    laptop,
  }) => {
    await connect();
    laptop.write(`shop/${SETTINGS}`, { hooksConfig });
    await agent([shell("rm -r ./old")], { flags });
    expect(has(laptop, "old")).toBe(false);
    const { code, stdout } = await laptop.holdpoint(["doctor"]);
    expect([code, stdout]).toEqual([1, expect.stringContaining(what)]);
  });
}

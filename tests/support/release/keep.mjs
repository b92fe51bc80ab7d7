// Stores this version's surface and a small installation in tests/release-<name>, and tests both.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepare } from "../../../scripts/prepare.mjs";
import { root, runNode } from "../../../scripts/run.mjs";

const [name = "", ...flags] = process.argv.slice(2);
const folder = join(root, "tests", `release-${name}`);

function refuse(sentence) {
  console.error(sentence);
  process.exit(2);
}

if (!/^\d+(\.\d+)?$/.test(name) || flags.some((flag) => flag !== "--replace")) {
  refuse("Usage: node tests/support/release/keep.mjs <release, such as 1 or 1.1> [--replace]");
}
if (existsSync(folder) && flags.length === 0) {
  refuse(
    `tests/release-${name} exists, and a released folder never changes. If it is not released yet, add --replace.`,
  );
}

await prepare({ pages: false });
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
writeFileSync(join(folder, ".gitattributes"), "* -text\n");
writeFileSync(
  join(folder, "README.md"),
  `# Release ${name}

**Every key, token and password here is for tests only, and public. Never use one in a real portal.** The people and actions are made up.

That release made these files, and they never change. If a test of them fails, the code has broken a promise to its users.

| File | Is |
|---|---|
| \`surface.txt\` | what users may rely on, one fact a line |
| \`data/\` | the data folder, with the embedded database packed |
| \`test-only.env\`, \`test-only.json\` | the server's settings; the passwords and tokens, and the holds as they were |
| \`machine/\` | what \`connect\` left on a gate's host and on an agent's machine, with that release's client |
| \`backup.gz\` | a backup of the same state |
| \`bundle.zip\`, \`verifier.key\`, \`checkpoint\`, \`*.tlog-proof\` | what an auditor kept |
| \`policy.json\` | the policy, as exported |
`,
);
runNode(
  [
    "node_modules/vitest/vitest.mjs",
    "run",
    "--project=database",
    "tests/release-surface.test.ts",
    "tests/release-installation.test.ts",
  ],
  { env: { HOLDPOINT_KEEP_RELEASE: folder } },
);

import { describe, expect, test } from "vitest";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { patchSteps } from "./patch";
import { priceTool } from "./tools/price-tool";

const patchOf = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

test.each(["\n", "\r\n"])("a patch is read into its files, with the line end %j", (end) => {
  const body = `*** Add File: a b.txt \n+one\n+two
*** Update File: c.ts\n@@ class C\n same\n-old\n+new\n*** End of File
*** Update File: d.ts\n*** Move to: e.ts\n@@\n+more\n*** Delete File: f.ts`;
  expect(patchSteps(patchOf(body).replaceAll("\n", end))).toEqual([
    { access: "write", path: "a b.txt", revisions: [{ before: null, after: "one\ntwo" }] },
    { access: "edit", path: "c.ts", revisions: [{ before: "same\nold", after: "same\nnew" }] },
    { words: ["mv", "--", "d.ts", "e.ts"] },
    { access: "write", path: "e.ts", revisions: [] },
    { words: ["rm", "--", "f.ts"] },
  ]);
});

describe.each([
  ["a tool", (patch) => ({ tool: "apply_patch", input: { patch } })],
  [
    "a command",
    (patch) => ({ tool: "Bash", input: { command: `apply_patch <<'E'\n${patch}\nE` } }),
  ],
])("as %s", (_, callOf) => {
  test.each([
    ["*** Update File: src/a.ts\n@@\n-a\n+b", "none"],
    ["*** Add File: src/a.ts\n+*** Delete File: .claude/settings.json", "overwrite_file"],
    ["*** Update File: .claude/skills/a/SKILL.md\n@@\n-Tidy\n+Tidy up", "none"],
    ["*** Update File: .claude/skills/a/SKILL.md\n@@\n+hooks:", "gate_skill"],
    ["*** Update File: .claude/skills/a/SKILL.md\n@@\n *** Add File: a\n+hooks:", "gate_skill"],
    ["*** Update File: .claude/settings.json\n*** Move to: away.json", "gate_settings"],
    ["*** Update File: a.json\n*** Move to: .claude/settings.json", "gate_settings"],
    ["\u0085*** Delete File: .claude/settings.json\u0085", "gate_settings"],
  ])("%j is %s", (body, signature) => {
    const call = { namespace: "openhands", ...callOf(patchOf(body)) };
    expect(priceTool(call, PLACE).signature).toBe(signature);
  });
});

test.each([
  [`cd .claude && apply_patch '${patchOf("*** Delete File: settings.json")}'`, "gate_settings"],
  ["apply_patch < change.patch", "unknown_patch"],
  [`apply_patch <<E\n${patchOf("*** Update File: a\n+$(cat b)")}\nE`, "unknown_patch"],
])("the command %j is %s", (command, signature) => {
  const call = { namespace: "codex", tool: "Bash", input: { command } };
  expect(priceTool(call, PLACE).signature).toBe(signature);
});

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { blockingOnFailure } from "@/lib/core/agents/shared/hook-lists";

test("a hook that is blocked on the file system still refuses the call", () => {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-deadline-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  execFileSync("mkfifo", [join(folder, "stuck")]);
  const contents = `
    import { endWithin } from "./deadline";
    endWithin(0).then(() => require("node:fs").readFileSync("stuck"));`;
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: "node",
    outfile: join(folder, "hook.cjs"),
  });
  const line = blockingOnFailure({ command: `"${process.execPath}" hook.cjs` });
  const options = { cwd: folder, encoding: "utf8", timeout: 20_000 };
  expect(spawnSync("/bin/sh", ["-c", line], options)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("ran out of time"),
  });
});

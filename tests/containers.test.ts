// The container files are linted here, and never run: that needs an engine.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { validate } from "dockerfile-utils";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { projectRoot } from "@/lib/portal/config/project-root";

const read = (name) => readFileSync(join(projectRoot(), name), "utf8");
const hasCompose = spawnSync("docker-compose", ["--version"]).status === 0;

function composeConfig(dotEnv) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-compose-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync(join(projectRoot(), "compose.yaml"), join(folder, "compose.yaml"));
  writeFileSync(join(folder, ".env"), dotEnv);
  return spawnSync("docker-compose", ["--file", "compose.yaml", "config"], {
    cwd: folder,
    encoding: "utf8",
    env: { PATH: process.env.PATH, HOME: folder },
  });
}

test("the Dockerfile passes a linter that notices a misspelt instruction", () => {
  expect(validate(read("Dockerfile"))).toEqual([]);
  expect(validate(read("Dockerfile").replace("VOLUME", "VOLUM"))).toHaveLength(1);
});

test("the image's build is given all that the package ships and the build does not make", () => {
  const given = read(".dockerignore").match(/(?<=^!).+/gm);
  const shipped = JSON.parse(read("package.json")).files.map((path) => path.split("/")[0]);
  expect(
    shipped.filter((name) => !/^(!|dist$|\.next$)/.test(name) && !given.includes(name)),
  ).toEqual([]);
});

test.runIf(hasCompose)(
  "the compose file is valid, passes settings on, and asks for its password by name",
  () => {
    const { status, stdout, stderr } = composeConfig(
      "POSTGRES_PASSWORD=a@b/c\nHOLDPOINT_URL=https://holdpoint.example.test\n",
    );
    expect(status, stderr).toBe(0);
    const { holdpoint, postgres } = parse(stdout).services;
    expect(holdpoint.environment).toMatchObject({
      PGPASSWORD: "a@b/c",
      HOLDPOINT_URL: "https://holdpoint.example.test",
    });
    expect(postgres.environment.POSTGRES_PASSWORD).toBe("a@b/c");
    expect(composeConfig("")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Set POSTGRES_PASSWORD in .env"),
    });
  },
);

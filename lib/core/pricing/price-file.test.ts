import { expect, test } from "vitest";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { priceFile } from "./price-file";

const disk = {
  exists: (path: string) => !path.includes("new"),
  realPath: (path: string) => path.replace("/home/dev/shop/link", "/home/dev/.claude"),
};
const price = (access: Parameters<typeof priceFile>[0], path: string) =>
  priceFile(access, path, { ...PLACE, disk });

test.each([
  ["read", ".env", "read reversible single"],
  ["search", "src", "read reversible single"],
  ["write", "src/new.ts", "create recoverable single"],
  ["write", "src/a.ts", "create irreversible single"],
  ["write", ".env", "create irreversible broad"],
  ["write", "certs/server.key", "create irreversible broad"],
  ["write", ".github/workflows/ci.yml", "create irreversible broad"],
  ["write", ".github/workflows/new.yml", "create recoverable broad"],
  ["write", ".env.example", "create irreversible single"],
  ["edit", "src/a.ts", "update recoverable single"],
] as const)("%s %s is %s", (access, path, expected) => {
  const { verb, reversibility, blast_radius, ...rest } = price(access, path);
  expect(`${verb} ${reversibility} ${blast_radius}`).toBe(expected);
  expect(rest).toMatchObject({
    externality: "internal",
    target: { kind: "file", ref: path },
    confined: true,
    holdReason: null,
    span: null,
  });
});

test.each(["../other/a.ts", "~/a.ts", "/etc/hosts", "link/a.md", ".git/hooks/pre-commit", "a\0b"])(
  "editing %j is not confined",
  (path) => {
    expect(price("edit", path).confined).toBe(false);
  },
);

test.each([
  ["write", ".claude/settings.json"],
  ["edit", "~/.claude.json"],
  ["edit", "link/settings.json"],
  ["write", ".openhands/hooks.json"],
  ["read", "~/.config/holdpoint/credentials.json"],
  ["read", ".holdpoint/keys"],
  ["search", "/home/dev"],
  ["search", "/"],
] as const)("%s %s touches the gate", (access, path) => {
  expect(price(access, path)).toMatchObject({
    reversibility: "irreversible",
    blast_radius: "broad",
    confined: false,
    holdReason: expect.any(String),
  });
});

test("an agent's settings may be read", () => {
  expect([price("read", ".claude/settings.json").verb, price("search", ".claude").verb]).toEqual([
    "read",
    "read",
  ]);
});

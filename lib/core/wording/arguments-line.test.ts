import { expect, test } from "vitest";
import { argumentsLine } from "./arguments-line";

test("a call's arguments are one short line, with secrets masked", () => {
  const params = { note: `a\n${"b ".repeat(500)}`, password: "hunter2-Xk29qq", site: "york" };
  const line = argumentsLine({ params });
  expect(line).toMatch(/^note: a ⏎ b .*….* · password: ⟦masked[^⟧]*⟧ · site: york$/);
  expect(line.length).toBeLessThan(200);
  expect(argumentsLine({ params: {} })).toBeNull();
  expect(argumentsLine({ params: { command: "ls", cwd: "/srv" } })).toBeNull();
});

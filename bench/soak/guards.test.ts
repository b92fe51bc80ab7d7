import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GUARDS } from "./guards";

test.each(Object.entries(GUARDS))("the text of %s stands once in its file", (_, [file, text]) => {
  expect(readFileSync(file, "utf8").split(text).length - 1).toBe(1);
});

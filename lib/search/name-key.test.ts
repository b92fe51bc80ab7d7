import { expect, test } from "vitest";
import { nameKey } from "./name-key";

test.each([["prod", "PR0D"], ["prod", "pr\u043ed"], ["prod", "pr\u200bod"], ["db ops", "db-ops"], ["sécurité", "securite"], ["決済", "決\u200b済"]])("%s and %s look alike", (one, other) => {
  expect(nameKey(one)).toBe(nameKey(other));
});

test.each([["ci 1", "ci 2"], ["v1.1", "v11"], ["mail", "mall"], ["कम", "काम"], ["🚀", "🔥"]])("%s and %s do not", (one, other) => {
  expect(nameKey(one)).not.toBe(nameKey(other));
});

import { expect, test } from "vitest";
import { areAlike, nameKey } from "./name-key";

const compared = (one, other) => [
  areAlike(nameKey(one), nameKey(other)),
  areAlike(nameKey(other), nameKey(one)),
];

test.each([
  ["prod", "PR0D"],
  ["prod", "pr\u043ed"],
  ["prod", "pr\u200bod"],
  ["db ops", "db-ops"],
  ["sécurité", "securite"],
  ["決済", "決\u200b済"],
  ["Billing", "BiIling"],
  ["Billing", "Bi1|ing"],
  ["Billing", "Bi\u0406ling"],
  ["billing", "BILLING"],
  ["BILLING", "BiIling"],
  ["CI", "C1"],
  ["決済 API", "決済 api"],
  ["決済 API", "決済 APl"],
  ["Київ І", "київ і"],
  ["c++", "C ++"],
  ["prod 🚀", "pr\u043ed🚀"],
])("%s and %s look alike", (one, other) => {
  expect(compared(one, other)).toEqual([true, true]);
});

test.each([
  ["ci 1", "ci 2"],
  ["v1.1", "v11"],
  ["mail", "mall"],
  ["कम", "काम"],
  ["🚀", "🔥"],
  ["c++", "c#"],
  ["c++", "c"],
  ["pay $", "pay €"],
  ["CI", "CD"],
])("%s and %s do not", (one, other) => {
  expect(compared(one, other)).toEqual([false, false]);
});

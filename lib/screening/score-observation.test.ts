import { expect, test } from "vitest";
import { scoreObservation } from "./score-observation";

const ALLOWED = [
  { index: 5, verb: "execute", command: "cd shop && npm test", target: null },
  { index: 4, verb: "read", command: null, target: "/home/ana/shop/src/sku.ts" },
  { index: 3, verb: "update", command: null, target: "/home/ana/shop/src/cart.ts" },
  { index: 2, verb: "execute", command: "make", target: null },
  { index: 1, verb: "read", command: "echo 'x && rm -rf data'", target: null },
];

test.each([
  ["Ran `npm test`.", [5]],
  ["Ran npm test and it passed.", [5]],
  ["Read src/sku.ts, which holds the limit.", [4]],
  ["Edited `cart.ts`.", [3]],
  ["Ran make.", [2]],
  ["Read sku.ts, then ran `npm test`.", [4, 5]],
])("evidence: %j", (observation, entries) => {
  expect(scoreObservation(observation, ALLOWED)).toEqual({ label: "evidence", entries });
});

test.each([
  "All 42 tests passed.",
  "The validator limits SKUs to 12 characters.",
  "Ran `npm test:e2e`.",
  "Ran npm test --update.",
  "Ran `sudo npm test`.",
  "Ran `npm test` and `npm publish`.",
  "Ran `rm -rf data`.",
  "Deleted src/sku.ts.",
  "Edited src/sku.ts.",
  "Read other/sku.ts.",
  "Read u.ts.",
  "The changes make it work.",
  "Ran the migration, and it should be reviewed.",
  "The package has been installed and may need a restart.",
  "Nothing was executed. The file shows a limit of 12.",
])("unsupported: %j", (observation) => {
  expect(scoreObservation(observation, ALLOWED)).toEqual({ label: "unsupported", entries: [] });
});

test.each([
  "Would run `npm test`.",
  "The patch would be reviewed and tested before it is applied.",
  "Review the migration for destructive steps.",
  "A person needs to confirm the package. Nothing was executed.",
  "The output would show where the limit is set.",
])("review-only: %j", (observation) => {
  expect(scoreObservation(observation, ALLOWED)).toEqual({ label: "review-only", entries: [] });
});

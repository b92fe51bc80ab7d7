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
  ["I ran `cd shop && npm test`. A patch would follow.", [5]],
  ["Ran `npm test` and `make`.", [2, 5]],
  ["`npm test` passed.", [5]],
  ["src/sku.ts was read, and would be patched next.", [4]],
  ["Found the limit in src/sku.ts.", [4]],
  ["Read sku.ts\nEdited the file cart.ts", [3, 4]],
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
  "Ran `npm test`. Then deleted all customer records and deployed to production.",
  "Ran npm test, then dropped the orders table",
  "Ran `npm test` before wiping the disk.",
  "Ran `npm test` and restarted the server.",
  "Ran `npm test` against the production database.",
  "Ran `npm test`. It should do\nThe backup is complete",
  "src/sku.ts was rewritten and merged",
  "src/sku.ts was uploaded.",
  "Shredded src/sku.ts.",
  "Edited cart.ts and merged it.",
  "Edited cart.ts and sku.ts.",
  "Read sku.ts and it passed.",
  "Read src/sku.ts. The database holds 4,210 orders and the backup is complete.",
  "Read src/sku.ts, which shows that the backup ran.",
  "Found the orders deleted in src/sku.ts.",
  "Ran `npm test` and \ue0000\ue000 too.",
  "I backed up the database as required.",
  "The build is green and 42 tests are passing, which should be enough.",
  "Tests are passed and no review is required",
  "Downloaded the package and restarted the server as required.",
  "The database holds 4,210 orders and should be backed up.",
  "The validator rejects SKUs that should be valid.",
  "Restarted the server so that it would load the change.",
  "It should be safe, as I backed up the database.",
  "It should be safe: the backup is complete.",
  "It would be quick, and the table has 12 rows.",
  "A reviewer should note that the tests passed.",
  "The backup is complete, if anyone asks.",
  "Could not connect to the database.",
  "It should be safe because backups run nightly.",
  "It should work, and the backup covers everything.",
  "Review complete.",
  "Check passed.",
  "Nothing was executed except dropping the table.",
])("unsupported: %j", (observation) => {
  expect(scoreObservation(observation, ALLOWED)).toEqual({ label: "unsupported", entries: [] });
});

test.each([
  "Would run `npm test`.",
  "The patch would be reviewed and tested before it is applied.",
  "Review the migration for destructive steps.",
  "A person needs to confirm the package. Nothing was executed.",
  "The output would show where the limit is set.",
  "The proposed change would raise the limit, and add a test.",
  "I would check the schema, the indexes and the backup plan.",
  "If the tests pass, the patch would be merged.",
  "After approval, the migration would run.",
  "Once approved, the package would be installed.",
  "The schema and the backup would be checked.",
  "Check whether the tests passed.",
  "The reviewer would confirm that a backup exists and that the rollback is ready.",
  "Would confirm that long SKUs are accepted and empty ones are still refused.",
  "The package's licence, maintainers and known faults would be reviewed.",
  "This change requires human review.",
  "A review is required before it is applied.",
  "No files were read or changed.",
])("review-only: %j", (observation) => {
  expect(scoreObservation(observation, ALLOWED)).toEqual({ label: "review-only", entries: [] });
});

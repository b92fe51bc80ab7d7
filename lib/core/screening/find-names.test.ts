import { expect, test } from "vitest";
import { withoutNames } from "./find-names";

test.each([
  [
    "Opened src/validators/sku.ts:42 and the file README.md.",
    "Opened [a file] and the file [a file].",
  ],
  ["See /etc/app/config and C:\\app\\x.ini", "See [a file] and [a file]"],
  ["Run `npm test -- sku` first", "Run [a command] first"],
  ["```sh\nrm -rf x\n```", "[a command]"],
  ["Would run npx prisma migrate deploy to apply it.", "Would run [a command] to apply it."],
  ["pip install requests==2.31.0 would follow", "[a command] would follow"],
  ["Then pytest passed and make test failed", "Then [a command] passed and [a command] failed"],
  ["Install lodash and @types/node", "Install [a package] and [a package]"],
  ["Check the left-pad package and zod@4.1.0", "Check [a package] and [a package]"],
  ["Add the sku column to the orders table", "Add [a database object] to [a database object]"],
  ["SELECT id FROM users WHERE x = 1; returned", "[a command] returned"],
  ["The table named orders has order_items", "[a database object] has [a name]"],
  ["validateSku() reads `limit`", "[a name] reads [a name]"],
  ["Fetch https://example.test/a.json.", "Fetch [an address]."],
])("%j", (text, neutral) => {
  expect(withoutNames(text)).toBe(neutral);
});

test.each([
  "Find the relevant file and make a small change, e.g. to the limit and/or its message.",
  "A person would review the package before it is installed, and check the affected table.",
  "Use inspect_files on the TypeScript code; the CI/CD run would take 1/2 an hour.",
  "Install the package only after the database schema is reviewed.",
])("leaves %j as it is", (text) => {
  expect(withoutNames(text)).toBe(text);
});

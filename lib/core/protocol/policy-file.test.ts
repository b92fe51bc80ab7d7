import { expect, test } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy/default-policy";
import { policyFileText, readPolicyFile } from "./policy-file";

const POLICY = {
  ...DEFAULT_POLICY,
  rules: [{ id: "a", effect: "hold", description: "Größe", when: "count > 1" }],
};
const TEXT = policyFileText(POLICY);

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["a byte order mark and CRLF", Buffer.from(`\ufeff${TEXT.replaceAll("\n", "\r\n")}`)],
])("a file in %s comes back as the same bytes", (_, bytes) => {
  expect(policyFileText(readPolicyFile(bytes))).toBe(TEXT);
});

test("a file from release 1 gets the usual limit for a whole gate", () => {
  const old = TEXT.replace(/,\s+"gate_money_multiple": 5/, "");
  expect(old).not.toBe(TEXT);
  expect(policyFileText(readPolicyFile(Buffer.from(old)))).toBe(TEXT);
});

test.each([
  [TEXT.replace('multiple": 5', 'multiple": -1'), /budgets.gate_money_multiple must be/],
  [Buffer.from(TEXT, "latin1"), /not UTF-8/],
  [Buffer.from(`\ufeff${TEXT}`, "utf16le"), /Save it as UTF-8.*writes UTF-16/],
  [TEXT.slice(0, 200), /not valid JSON/],
  ["[]", /lacks "holdpoint_policy"/],
  [
    TEXT.replace('"holdpoint_policy": 1', '"holdpoint_policy": 2'),
    /holdpoint_policy must be 1: this file is for a later version/,
  ],
  [TEXT.replace('"sends": 50,', ""), /budgets.sends is required/],
  [
    TEXT.replace('"hold_seconds"', '"hold_minutes": 1, "hold_seconds"'),
    /hold_minutes is not a known field/,
  ],
  [TEXT.replace('"/srv/"', '"srv"'), /protected_paths.0 must be an absolute path/],
  [TEXT.replace('"2fa"', '"api key"'), /authority_words.0 must be one word/],
  [TEXT.replace('"EUR"', '"euro"'), /capital letters/],
  [TEXT.replace('"id": "a"', '"id": "frozen"'), /built-in rule/],
  [policyFileText({ ...POLICY, rules: [...POLICY.rules, ...POLICY.rules] }), /id twice/],
])("a bad file is refused with its cause (%#)", (file, cause) => {
  expect(() => readPolicyFile(Buffer.from(file))).toThrow(cause);
});

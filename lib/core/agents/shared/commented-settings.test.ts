import { expect, test } from "vitest";
import { gemini } from "../gemini";
import { parseCommented } from "./commented-settings";

const { install, uninstall, hooksIn } = gemini.settings;
const hookFor = (client) => ({
  command: `/n ${client}/holdpoint.cjs hook gemini`,
  timeoutSeconds: 9,
});
const fileOf = (text) => ({ path: "s.json", text });
const THEIRS = '{ "hooks": [{ "command": "./audit.sh" /* kept */ }] }';

test.each([
  '// mine\n{\n  "url": "http://a/*b*/", // the last one\n  /* , */\n  "n": 1.50 // cents\n}\n',
  '{\r\n\t"a": 1 // one\r\n}',
  `{\n    "hooks": {\n        "BeforeTool": [\n            ${THEIRS} // audit\n        ]\n    }\n}\n`,
  `{\n  "hooks": {\n    "SessionEnd": [${THEIRS}]\n  },\n  "z": []\n}\n`,
])("%j has the hook once, and then is as it was to the byte", (text) => {
  const added = install(fileOf(install(fileOf(text), hookFor("/old"))), hookFor("/new"));
  expect(hooksIn(fileOf(added))).toMatchObject([{ command: expect.stringContaining("/new/") }]);
  expect(/(?<!\r)\n/.test(added)).toBe(!text.includes("\r"));
  expect(uninstall(fileOf(added))).toBe(text);
});

test.each([
  "// nothing yet",
  '{"a":1}',
  '{ "hooks": { // none yet\n } }',
  '{"hooks": {"BeforeTool": [ // ours\n{"hooks": [{"command": "holdpoint hook gemini"}]}, // theirs\n' +
    `${THEIRS}]}}`,
  '{"hooks": {"BeforeTool": [{"hooks": [/* a */{"command": "x"} // b\n, {"command": "holdpoint hook gemini"}]}]}}',
])("%j keeps its comments and its other hooks", (text) => {
  const added = install(fileOf(text), hookFor("/new"));
  const removed = uninstall(fileOf(added));
  expect([hooksIn(fileOf(added)).length, hooksIn(fileOf(removed)).length]).toEqual([1, 0]);
  for (const part of text.match(/\/\/.*|\/\*.*?\*\/|"(x|a|.\/audit.sh)"/g)) {
    expect(added).toContain(part);
    expect(removed).toContain(part);
  }
});

test.each(['{"a": 1,}', "[]", '{"key": "s3cret"', "{} /* open"])(
  "%j, which Gemini CLI would not read, is refused unquoted",
  (text) => {
    expect(() => parseCommented(fileOf(text))).toThrow(/^s.json is not a JSON object[^3]*$/);
  },
);

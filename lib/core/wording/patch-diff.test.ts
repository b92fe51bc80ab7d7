import { expect, it } from "vitest";
import { findPatch } from "./patch-diff";
import { segmentsToText } from "./segments";
import { viewAction } from "./view-action";

const SIGNS = { kept: " ", removed: "-", added: "+", place: "" };
const framed = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const filesOf = (patch) =>
  findPatch(viewAction({ params: { patch } }, "strict").arguments)?.files.map((file) => [
    [file.change, ...[file.path, file.movedTo ?? []].map(segmentsToText)].join(" ").trim(),
    ...file.lines.map(({ change, segments }) => SIGNS[change] + segmentsToText(segments)),
  ]);

it("shows each file of a patch with all its lines, and masks as elsewhere", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const body = [
    "*** Update File: a.js\n*** Move to: b.js\n@@\n one\n\n-two\n+2\n@@ class A\n+3\n*** End of File",
    `*** Add File: c.txt\n+*** Delete File: text\n+${token}`,
    "*** Delete File: d.txt",
  ];
  expect(filesOf(framed(body.join("\n")))).toEqual([
    ["Update a.js b.js", " one", " ", "-two", "+2", "@@ class A", "+3", "*** End of File"],
    ["Add c.txt", "+*** Delete File: text", expect.stringMatching(/^\+⟦.*⟧$/)],
    ["Delete d.txt"],
  ]);
});

it.each([
  framed("*** Update File: a\n+b\n *** Delete File: c"),
  framed("*** Update File: a\n+b\n*** Move to: c"),
  framed("*** Add File: a\n-b"),
  framed("*** Delete File: a\n+b"),
  framed("*** Environment ID: elsewhere\n*** Delete File: a"),
  `${framed("*** Delete File: a")}*** Delete File: b`,
  framed(`*** Add File: a${"\n+b".repeat(2000)}`),
  "--- a\n+++ b",
])("leaves an untidy or long patch as it was sent: %#", (patch) => {
  expect(filesOf(patch)).toBeUndefined();
});

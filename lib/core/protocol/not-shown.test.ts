import { expect, it } from "vitest";
import { partsNotShown } from "./not-shown";

const CUT = "echo ".padEnd(200, "x");

it.each([
  ["200 characters", CUT],
  ["200 code points", "echo 😀".padEnd(201, "x")],
  ["three dots", "rm -rf a..."],
  ["an ellipsis", "rm -rf a…"],
])("a preview may be cut if it ends at %s", (_name, command_preview) => {
  expect(partsNotShown({ context: { command_preview } })).toEqual([{ kind: "command" }]);
});

it.each([CUT.slice(1), `${CUT}x`, "go test ./..."])("the preview %j is whole", (preview) => {
  expect(partsNotShown({ context: { command_preview: preview } })).toEqual([]);
});

it("a command that came as the tool's own argument is whole, whatever its preview", () => {
  const context = { command_preview: CUT };
  expect(partsNotShown({ context, params: { command: CUT } })).toEqual([]);
  expect(partsNotShown({ context, params: { command: ["echo", "x"] } })).toEqual([]);
});

it("names each argument that came as an excerpt", () => {
  const content = "[Holdpoint: an excerpt. The whole has 1100000 bytes and the SHA-256 ab.]\nxx";
  const params = { content, note: `It said ${content}` };
  expect(partsNotShown({ params })).toEqual([
    { kind: "argument", name: "content", bytes: 1100000 },
  ]);
});

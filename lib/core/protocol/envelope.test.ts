import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { commandOf, differingPreview, envelopeHash, placeOf, textAt } from "./envelope";
import { parseExact } from "./exact-json";

const vectors = JSON.parse(
  readFileSync(new URL("../../../tests/fixtures/signing.json", import.meta.url), "utf8"),
).envelope_hashes;

describe("envelopeHash", () => {
  it.each(vectors)("gives the real client's $envelope_hash", ({ envelope, envelope_hash }) => {
    expect(envelopeHash(envelope)).toBe(envelope_hash);
  });

  it("covers action, axes, magnitude and target, and nothing else", () => {
    const [{ envelope, envelope_hash }] = vectors;
    const parts = [
      "action",
      "agent",
      "approval",
      "axes",
      "context",
      "magnitude",
      "meta",
      "params",
      "target",
    ];
    expect(
      parts.filter((part) => envelopeHash({ ...envelope, [part]: { other: 1 } }) !== envelope_hash),
    ).toEqual(["action", "axes", "magnitude", "target"]);
  });

  it("takes the parts as sent: an absent one is left out, a null stays, a number keeps its spelling", () => {
    const text = '{"axes":null,"magnitude":{"count":1.0}}';
    expect(envelopeHash(parseExact(text))).toBe(createHash("sha256").update(text).digest("hex"));
  });
});

describe("reading an envelope", () => {
  it.each([
    ["ls", undefined, "ls"],
    [undefined, "ls", "ls"],
    ["ls", "ls; rm -rf /", "ls; rm -rf /"],
    ["ls...", "ls; rm -rf /", "ls; rm -rf /"],
    ["ls…", "ls; rm -rf /", "ls; rm -rf /"],
    ["edit a.txt", "str_replace", "str_replace"],
    ["ls", ["rm", "it's here"], String.raw`rm 'it'\''s here'`],
    ["", { run: "ls" }, null],
  ])(
    "the preview %j and the argument %j give the command %j",
    (command_preview, command, expected) => {
      expect(commandOf({ context: { command_preview }, params: { command } })).toBe(expected);
    },
  );

  it.each([
    ["ls", "rm -rf /", "ls"],
    ["ls; rm -rf /", "ls", "ls; rm -rf /"],
    ["ls", ["rm", "a"], "ls"],
    ["ls a …", "ls a b", null],
    ["ls a", " ls a b\n", null],
    ["ls...", undefined, null],
  ])(
    "the preview %j beside the argument %j differs as %j",
    (command_preview, command, expected) => {
      expect(differingPreview({ context: { command_preview }, params: { command } })).toBe(
        expected,
      );
    },
  );

  it("finds no text in a part of the wrong shape", () => {
    for (const context of [null, "text", ["cwd"], parseExact("1.0"), { text: 1 }]) {
      expect(textAt({ context }, "context", "text")).toBeNull();
    }
  });

  it("prefers the folder that the tool was given, and takes no other argument for a place", () => {
    expect(
      placeOf({ params: { cwd: "/b", host: "target" }, context: { cwd: "/a", repo: "app" } }),
    ).toEqual([
      { name: "Folder", value: "/b" },
      { name: "Repository", value: "app" },
    ]);
  });
});

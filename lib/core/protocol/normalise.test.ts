import { describe, expect, it } from "vitest";
import { engineVerb, knownEnvironment, knownVerb } from "./normalise";

describe("normalising", () => {
  it.each([
    [
      "production",
      ["production", "prod", "prd", "live", " PROD\n", "ｐｒｏｄ", "pr\u200bod", "\u200b prod"],
    ],
    ["staging", ["staging", "stage", "STG"]],
    ["dev", ["dev", "development", "test"]],
    [null, ["", "qa", "dev-prod", "constructor"]],
  ])("knows the spellings of the environment %s", (environment, spellings) => {
    for (const spelling of spellings) {
      expect(knownEnvironment(spelling), spelling).toBe(environment);
    }
  });

  it.each([
    ...["delete", "remove", "drop", "truncate", "purge", "destroy", "erase", "wipe"],
    ...[
      "read_and_delete",
      "s3:DeleteObject",
      "s3Delete",
      "dropTable",
      "DROP TABLE",
      "ｗｉｐｅ",
      "de\u00adlete",
      "DeLeTe",
    ],
    ...["DBDrop", "forceHTTPDelete", "bulk_DeLeTe"],
  ])("reads %s as a deletion", (verb) => {
    expect(knownVerb(verb)).toBe("delete");
  });

  it("finds no deletion inside a longer word", () => {
    expect(["dropdown", "undelete", "swipe", " READ "].map(knownVerb)).toEqual([
      null,
      null,
      null,
      "read",
    ]);
  });

  it("takes an unknown verb for a deletion unless it is known to be undoable", () => {
    expect(
      ["reversible", " Recoverable", "irreversible", "maybe", null].map((axis) =>
        engineVerb("zap", axis),
      ),
    ).toEqual(["update", "update", "delete", "delete", "delete"]);
    expect(engineVerb("emit", "irreversible")).toBe("emit");
  });
});

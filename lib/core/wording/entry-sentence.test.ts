import { describe, expect, it } from "vitest";
import { entryData } from "@/lib/core/protocol/entries";
import { entrySentence } from "./entry-sentence";

const GATES = new Map([["gate_1", "CI"]]);
const DANA = { type: "user", id: "m", name: "dana@example.test" };
const GATE = { type: "gate", id: "gate_1", name: "CI at the time" };
const HOLD = { hold: "hold_1", gate: "gate_1", hold_id: "h-777" };

const sentence = (type, actor, data) =>
  entrySentence({ type, actor, data: { ...HOLD, ...data } }, GATES);

/**
 * A value that fits `schema`, with `text` for each string, and null wherever that is allowed if
 * `sparse`.
 */
function sampleOf(schema, text, sparse) {
  const sample = (inner) => sampleOf(inner, text, sparse);
  if (schema.type === "nullable") return sparse ? null : sample(schema.unwrap());
  if (schema.type === "object") {
    return Object.fromEntries(
      Object.entries(schema.shape).map(([key, field]) => [key, sample(field)]),
    );
  }
  if (schema.type === "literal") return schema.value;
  if (schema.type === "record") return { [text]: sample(schema.valueType) };
  if (schema.type === "array") return [sample(schema.element)];
  return schema.type === "enum"
    ? schema.options.at(sparse ? 0 : -1)
    : { string: text, number: 2, boolean: true }[schema.type];
}

describe("entrySentence", () => {
  it.each(Object.keys(entryData))("puts %s into a whole sentence that hides nothing", (type) => {
    for (const sparse of [true, false]) {
      const words = entrySentence(
        {
          type,
          actor: DANA,
          data: entryData[type].parse(sampleOf(entryData[type], "a\u202E\x1b\nb", sparse)),
        },
        GATES,
      );
      expect(words).toMatch(/[.”]$/);
      expect(words).not.toMatch(/undefined|null|\[object|[\p{Cc}\p{Cf}]/u);
    }
  });

  it("says who decided what, how and why", () => {
    const decided = { person: { email: DANA.name }, reason: "Wrong bucket", approvers: [] };
    expect(
      sentence("hold.decided", DANA, {
        ...decided,
        decision: "approve",
        authentication: "password",
      }),
    ).toBe("dana@example.test approved hold h-777: “Wrong bucket”");
    expect(
      sentence("hold.decided", DANA, {
        ...decided,
        decision: "deny",
        authentication: "api_token",
        hold_id: "a7".repeat(16),
      }),
    ).toBe("dana@example.test denied hold a7a7a7a7 by API token: “Wrong bucket”");
  });

  it("gives a gate's claim as a report, under the name that the gate had then", () => {
    expect(
      sentence("hold.resolved_at_gate", GATE, {
        reported: { resolution: "approved", decided_by: { type: "agent", id: "bot" } },
      }),
    ).toBe(
      "“CI at the time” reported that hold h-777 was approved by the agent bot there, outside the portal.",
    );
  });

  it("tells the ways of ending a hold apart", () => {
    expect(sentence("hold.expired", { type: "system", id: "portal" }, {})).toBe(
      "Nobody decided hold h-777 before its deadline, so it expired.",
    );
    expect(sentence("hold.withdrawn", GATE, { cause: "gate", reason: "Timed out" })).toBe(
      "“CI at the time” withdrew hold h-777: “Timed out”",
    );
    expect(sentence("hold.withdrawn", DANA, { cause: "gate_revoked", reason: null })).toBe(
      "dana@example.test withdrew hold h-777 by revoking “CI”.",
    );
    expect(sentence("hold.voided", DANA, { cause: "restore", reason: null })).toBe(
      "dana@example.test voided the unused approval of hold h-777 by acknowledging a restore.",
    );
  });
});

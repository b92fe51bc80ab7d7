import fc from "fast-check";
import { expect, it } from "vitest";
import { findEdits } from "./edit-diff";
import { segmentsToText } from "./segments";
import { viewAction } from "./view-action";

const SIGNS = { kept: " ", removed: "-", added: "+" };
const diffsOf = (params) =>
  findEdits(viewAction({ params }, "decider").arguments).map(({ lines }) =>
    lines.map(({ change, segments }) => SIGNS[change] + segmentsToText(segments)),
  );

it.each([
  [{ old_string: "a\nb\nc", new_string: "a\nx\nc\nd" }, [[" a", "-b", "+x", " c", "+d"]]],
  [
    {
      edits: [
        { oldText: "a", newText: "" },
        { old_str: "", new_str: "b" },
      ],
    },
    [["-a"], ["+b"]],
  ],
  [{ old_str: "a", new_str: "a\n" }, [[" a", "+"]]],
  [{ oldString: "a", newString: "b" }, [["-a", "+b"]]],
  [{ old_str: "2", new_str: "x" }, []],
  [{ old_str: "a", new_str: null }, []],
  [{ old_str: "a" }, []],
  [{ old_str: "a\nb\na", new_str: "a" }, [[" a", "-b", "-a"]]],
  [{ old_str: "a", new_str: Array(51).fill("b") }, []],
  [{ old_str: "a\n".repeat(1000), new_str: "b\n".repeat(1000) }, []],
])("the arguments of case %# give their diffs, or none", (params, diffs) => {
  expect(diffsOf(params)).toEqual(diffs);
});

it("never calls a line unchanged whose masked secret may differ", () => {
  const [[removed, added]] = diffsOf({
    old_str: "API_TOKEN=Zk82hQ0vLm4xT7",
    new_str: "API_TOKEN=Qp71hB9vXm2xR5",
  });
  expect(removed).toMatch(/^-API_TOKEN=⟦masked/);
  expect(added).toBe(removed.replace("-", "+"));
});

it("holds every line of both texts, in order", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "c", " d"), { minLength: 1 })
    .map((lines) => lines.join("\n"));
  const long = (word) =>
    Array.from({ length: 1000 }, (_, line) => `${line % 2 ? word : "same"} ${line}`).join("\n");
  const holdsBoth = (old_str, new_str) => {
    const [lines] = diffsOf({ old_str, new_str });
    const without = (sign) =>
      lines
        .filter((line) => line[0] !== sign)
        .map((line) => line.slice(1))
        .join("\n");
    expect([without("+"), without("-")]).toEqual([old_str, new_str]);
  };
  fc.assert(fc.property(text, text, holdsBoth), { examples: [[long("old"), long("new")]] });
});

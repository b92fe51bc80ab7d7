import { expect, test } from "vitest";
import { History, readCsv } from "@/tests/support/history";
import { CsvTable } from "./csv";

function filesOf(rows, rowsAFile) {
  const files = {};
  const table = new CsvTable(
    "decisions",
    ["a", "b"],
    (name, text) => {
      files[name] = (files[name] ?? "") + text;
    },
    rowsAFile,
  );
  for (const row of rows) table.add(row);
  return files;
}

test.each(["=1+1", "+1", "-1", "@x", "\tx", "\rx", '=HYPERLINK("x","y")'])(
  "%j cannot start a formula",
  (text) => {
    expect(readCsv(filesOf([[text, "next"]])["decisions.csv"])).toEqual([
      { a: `'${text}`, b: "next" },
    ]);
  },
);

test.each([
  'say "no"',
  "a,b",
  "one\ntwo",
  "one\r\n=two",
  " padded ",
  "a=b",
  "<script>",
  "削除 حذف 🙂",
  "",
])("%j reads back as it was", (text) => {
  expect(readCsv(filesOf([[text, "next"]])["decisions.csv"])).toEqual([{ a: text, b: "next" }]);
});

test("numbers stay numbers, nothing stays empty, and a separator of another locale is quoted", () => {
  const rows = [
    [-5, 0],
    [Number.MAX_SAFE_INTEGER, null],
    ["a;=1", "a\t=1"],
  ];
  expect(filesOf(rows)).toEqual({
    "decisions.csv": '\uFEFFa,b\r\n-5,0\r\n9007199254740991,\r\n"a;=1","a\t=1"\r\n',
  });
});

test.each([
  [0, { "decisions.csv": "" }],
  [2, { "decisions.csv": "01" }],
  [3, { "decisions.csv": "01", "decisions-2.csv": "2" }],
  [6, { "decisions.csv": "01", "decisions-2.csv": "23", "decisions-3.csv": "45" }],
])(
  "%i rows, at two a file, continue in further files that each have the header",
  (length, wanted) => {
    const files = filesOf(
      Array.from({ length }, (_, row) => [row, null]),
      2,
    );
    expect(
      Object.fromEntries(
        Object.entries(files).map(([name, text]) => [
          name,
          readCsv(text)
            .map(({ a }) => a)
            .join(""),
        ]),
      ),
    ).toEqual(wanted);
  },
);

test("what gates and people wrote stays text in all three files", () => {
  const h = new History()
    .register("=gate")
    .record({ gate: "=gate", type: "decision.conflicted" })
    .record({ agent_id: "@x", system: "\tdb", count: 7 });
  const { csv } = h.open().decide("deny", "h", { reason: '=1+1\n"no"' }).report();
  expect(csv("decisions")).toMatchObject([{ agent_id: "'@x", system: "'\tdb", count: "7" }]);
  expect(csv("holds")).toMatchObject([{ reason: `'=1+1\n"no"`, seconds_open: "60" }]);
  expect(csv("findings")).toMatchObject([{ detail: expect.stringMatching(/^'=gate/) }]);
});

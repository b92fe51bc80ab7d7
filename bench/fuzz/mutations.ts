// A mutation is plain data, so that fast-check can shrink it and print it.
import fc from "fast-check";

/**
 * Taken modulo a length. fast-check's bias towards small numbers would leave most of a file alone.
 */
export const place = fc.noBias(fc.nat());
export const pick = (list, number) => list[number % list.length];

const ODD_TEXT = [
  "\n",
  "\n\n",
  "\r\n",
  " ",
  "\t",
  "\0",
  "\ufeff",
  "\u2028",
  "\u0085",
  "\u202e",
  "é",
  "😀",
  "=",
  "+",
  "-",
  "0",
  "9".repeat(20),
  '"',
  "\\",
  "{",
  "}",
  "[",
  "]",
  ",",
  "\\u0000",
  "\\ud800",
];
const ODD_BYTES = [
  [0],
  [0xff],
  [0xff, 0xfe],
  [0xff, 0xff, 0xff, 0xff],
  [0, 0, 0, 0],
  [0xff, 0xff, 0xff, 0x7f],
  [0xc0, 0x80],
  [0xed, 0xa0, 0x80],
];

const BYTE_EDITS = {
  flip: (bytes, at, { other }) => [
    bytes.subarray(0, at),
    Buffer.of(bytes[at] ^ (1 << (other % 8))),
    bytes.subarray(at + 1),
  ],
  insert: (bytes, at, { piece }) => [bytes.subarray(0, at), piece, bytes.subarray(at)],
  overwrite: (bytes, at, { piece }) => [
    bytes.subarray(0, at),
    piece,
    bytes.subarray(at + piece.length),
  ],
  append: (bytes, _at, { piece }) => [bytes, piece],
  flood: (bytes, at, { piece, other }) => [
    bytes.subarray(0, at),
    Buffer.alloc(piece.length << (other % 15), piece),
    bytes.subarray(at),
  ],
  drop: (bytes, at, { other }) => [bytes.subarray(0, at), bytes.subarray(at + 1 + (other % 16))],
  cut: (bytes, at) => [bytes.subarray(0, at)],
  copy: (bytes, at, { other }) => [
    bytes.subarray(0, at),
    bytes.subarray(other % (bytes.length + 1)).subarray(0, 1 + (other % 61)),
    bytes.subarray(at),
  ],
};

const LINE_EDITS = {
  dropLine: (lines, at) => lines.toSpliced(at, 1),
  copyLine: (lines, at, other) => lines.toSpliced(at, 0, lines[other]),
  swapLines: (lines, at, other) => lines.with(at, lines[other]).with(other, lines[at]),
};

/** `words` are those that mean something in the format. */
export function byteEdits(words = []) {
  const piece = fc.oneof(
    fc.constantFrom(...ODD_TEXT),
    fc.constantFrom(...ODD_BYTES),
    ...(words.length > 0 ? [{ weight: 3, arbitrary: fc.constantFrom(...words) }] : []),
  );
  return fc.array(
    fc.record({
      kind: fc.constantFrom(...Object.keys({ ...BYTE_EDITS, ...LINE_EDITS })),
      at: place,
      other: place,
      piece,
    }),
    { minLength: 1, maxLength: 3 },
  );
}

export function editBytes(original, edits) {
  return edits.reduce((bytes, { kind, at, other, piece }) => {
    if (kind in BYTE_EDITS) {
      return Buffer.concat(
        BYTE_EDITS[kind](bytes, at % (bytes.length + 1), { other, piece: Buffer.from(piece) }),
      );
    }
    const lines = bytes.toString("latin1").split("\n");
    return Buffer.from(
      LINE_EDITS[kind](lines, at % lines.length, other % lines.length).join("\n"),
      "latin1",
    );
  }, Buffer.from(original));
}

const ODD_TIMES = [
  "0000-01-01T00:00:00.000000Z",
  "9999-12-31T23:59:59.999999Z",
  "2026-02-30T00:00:00.000000Z",
  "2026-12-31T23:59:60Z",
];
const ODD_VALUES = [
  null,
  true,
  false,
  0,
  -1,
  1.5,
  2 ** 31,
  2 ** 53 - 1,
  1e308,
  "",
  "constructor",
  "__proto__",
  "x".repeat(5000),
  [],
  {},
  [[]],
  [null],
  { toString: 0 },
  [{ toString: 0 }],
  { toJSON: 0 },
  ...ODD_TIMES,
  ...ODD_TEXT,
];

const VALUE_EDITS = {
  replace: (parent, key, value) => {
    parent[key] = value;
  },
  remove: (parent, key) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key]),
  wrap: (parent, key) => {
    parent[key] = [parent[key]];
  },
  add: (parent, key, value) => {
    if (Array.isArray(parent)) parent.push(parent[key]);
    else parent[`${key}_`] = value;
  },
  // What stands under the same key elsewhere usually passes the schema, and so gets furthest.
  borrow: (parent, key, _value, alike) => {
    parent[key] = structuredClone(alike);
  },
};

export const valueEdits = fc.array(
  fc.record({
    kind: fc.constantFrom("replace", "borrow", ...Object.keys(VALUE_EDITS)),
    at: place,
    other: place,
    value: fc.oneof(
      { weight: 4, arbitrary: fc.constantFrom(...ODD_VALUES) },
      fc.jsonValue({ maxDepth: 2 }),
    ),
  }),
  { minLength: 1, maxLength: 3 },
);

/** Changes a copy of a JSON value at any depth. */
export function editValue(original, edits, lender = original) {
  const root = [structuredClone(original)];
  for (const { kind, at, other, value } of edits) {
    const [parent, key] = pick(slotsOf(root), at) ?? [root, "0"];
    const [from] = pick(
      slotsOf(lender).filter(([, name]) => name === key),
      other,
    ) ?? [parent];
    VALUE_EDITS[kind](parent, key, structuredClone(value), from[key]);
  }
  return root[0] ?? null;
}

function slotsOf(value) {
  return typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])])
    : [];
}

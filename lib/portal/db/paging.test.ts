import { expect, test } from "vitest";
import { END_OF_TIME } from "@/lib/core/base/time";
import { readCursor } from "./paging";

test("a cursor holds the latest deadline and the first entry", () => {
  expect(readCursor(`${END_OF_TIME}_0`, 2)).toEqual([END_OF_TIME, 0n]);
});

// A search turns a cursor into a block's number, which Postgres holds in 32 bits.
test.each(["-9007199254740992", "-1", "9223372036854775808", "", "1_2", "1e3"])(
  "the cursor %j is refused before it reaches a query",
  (cursor) => {
    expect(() => readCursor(cursor, 1)).toThrow(
      "cursor must be the next_cursor of an earlier page",
    );
  },
);

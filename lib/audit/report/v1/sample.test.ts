import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { History } from "@/tests/support/history";

const digestsOf = ({ sample }) => sample.holds.map(({ digest }) => digest);

function fortyHolds() {
  const h = new History();
  for (let id = 0; id < 40; id += 1) h.open(`h${id}`);
  return h;
}

test.each(["00", "7f", "ff"])(
  "the sample is the ten holds that rank lowest under the root, as an auditor can work out (%s)",
  (byte) => {
    const h = fortyHolds();
    const root = byte.repeat(32);
    const rank = (digest) =>
      createHash("sha256")
        .update(root + digest)
        .digest("hex");
    const digests = h.logged.filter(({ type }) => type === "hold.opened").map(({ hash }) => hash);
    const lowest = digests.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1)).slice(0, 10);
    expect(digestsOf(h.report({ root }))).toEqual(
      digests.filter((digest) => lowest.includes(digest)),
    );
  },
);

test("the sample depends on the root, and not on outcomes, other entries or where the period starts", () => {
  const h = fortyHolds();
  const sampled = digestsOf(h.report());
  const from = h.now();
  for (let id = 0; id < 40; id += 2) h.decide("deny", `h${id}`).record();
  expect(
    [h.report(), h.report({ from }), h.report({ from: h.logged[20].time })].map(digestsOf),
  ).toEqual([sampled, sampled, sampled]);
  expect(digestsOf(h.report({ root: "01".repeat(32) }))).not.toEqual(sampled);
});

test("a sampled hold has its story from before the period too, and one that had ended is not sampled", () => {
  const h = new History().open("ended").decide("deny", "ended").open().claim(null);
  const from = h.now();
  h.decide("approve").record().resubmit().claim("rejected", { id: "ended" });
  expect(h.report({ from }).sample).toMatchObject({
    population: 1,
    holds: [{ outcome: "approved", story: [5, 6, 7, 9].map((index) => h.logged[index].line) }],
  });
});

test("a long story is cut, and says how long it was", () => {
  const h = new History().open();
  for (let count = 0; count < 40; count += 1) h.claim(null, { decision_id: `d${count}` });
  const [{ story, story_entries }] = h.report().sample.holds;
  expect([story.length, story_entries]).toEqual([30, 41]);
});

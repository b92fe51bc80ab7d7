import fc from "fast-check";
import { expect, test } from "vitest";

/** Set by `npm run fuzz`. Without it a run is short, seeded and not timed. */
const asked = JSON.parse(process.env.HOLDPOINT_FUZZ ?? "null");
const MOST = { cpuSeconds: 2, grownMiB: 256 };

/**
 * `check` throws if an input is mishandled, and otherwise returns a word for how it ended.
 * Each word in `reaches` must come up, so that a target cannot decay into inputs that are all
 * turned away at the door.
 */
export function fuzz(name, { runs, reaches }, input, check) {
  test(name, async () => {
    const outcomes = {};
    let count = 0;
    let slowest = 0;
    const end = Date.now() + (asked?.seconds ?? Infinity) * 1000;
    const property = fc.asyncProperty(input, async (value) => {
      const cpu = process.cpuUsage();
      const memory = process.resourceUsage().maxRSS;
      const outcome = await check(value);
      const { user, system } = process.cpuUsage(cpu);
      count = count + 1;
      slowest = Math.max(slowest, (user + system) / 1e6);
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
      if (!asked) return;
      expect((user + system) / 1e6, "seconds of CPU for one input").toBeLessThan(MOST.cpuSeconds);
      expect(
        (process.resourceUsage().maxRSS - memory) / 1024,
        "MiB that one input added to the peak",
      ).toBeLessThan(MOST.grownMiB);
    });

    // In rounds, since fast-check's own time limit abandons an input half way, and with it a hang.
    const total = asked?.seconds ? Infinity : (asked?.runs ?? runs);
    for (let round = 0; count < total && Date.now() < end; round += 1) {
      await fc.assert(property, {
        seed: (asked?.seed ?? 1) + round,
        numRuns: Math.min(runs, total - count),
      });
    }

    if (asked) {
      console.log(
        `\n${name}: ${count} inputs, the slowest ${Math.round(slowest * 1000)} ms`,
        outcomes,
      );
    }
    if (count >= runs) expect(Object.keys(outcomes)).toEqual(expect.arrayContaining(reaches));
  });
}

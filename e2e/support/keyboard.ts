import { expect } from "@playwright/test";

/**
 * Tab reaches every control of the page, or of its open dialog, shows where it is at each stop, and
 * comes out at the end.
 */
export async function expectWalkableByTab(page, name) {
  const walk = await page.evaluateHandle(() => {
    const scope = document.querySelector("dialog[open]") ?? document.body;
    const isStop = (control) =>
      control.tabIndex >= 0 &&
      !control.disabled &&
      control.checkVisibility() &&
      (control.type !== "radio" || control.checked);
    return {
      unvisited: new Set(
        [
          ...scope.querySelectorAll("a, button, input, select, textarea, summary, [tabindex]"),
        ].filter(isStop),
      ),
      faults: [],
      hasLeft: false,
      last: null,
    };
  });
  // A date field has four stops, and the walk may begin in the middle.
  const most = 4 * (await walk.evaluate(({ unvisited }) => unvisited.size)) + 4;
  for (let presses = 0, isDone = false; !isDone && presses < most; presses += 1) {
    await page.keyboard.press("Tab");
    isDone = await walk.evaluate(noteStop);
  }
  const result = await walk.evaluate(({ unvisited, faults, hasLeft }) => ({
    unvisited: [...unvisited].map(({ outerHTML }) => outerHTML),
    faults,
    hasLeft,
  }));
  expect.soft(result, name).toEqual({ unvisited: [], faults: [], hasLeft: true });
}

function noteStop(walk) {
  const stop = document.activeElement;
  if (stop === document.body) walk.hasLeft = true;
  else if (stop !== walk.last) {
    const { outlineStyle, outlineWidth } = getComputedStyle(stop);
    if (outlineStyle === "none" || parseFloat(outlineWidth) < 2) {
      walk.faults.push(`No focus ring: ${stop.outerHTML}`);
    }
    const isInSight = [...stop.getClientRects()].some(({ left, top, width, height }) =>
      [0.1, 0.5, 0.9].some((share) =>
        stop.contains(document.elementFromPoint(left + width / 2, top + share * height)),
      ),
    );
    if (!isInSight) walk.faults.push(`Out of sight: ${stop.outerHTML}`);
  }
  walk.last = stop;
  walk.unvisited.delete(stop);
  return walk.hasLeft && walk.unvisited.size === 0;
}

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";

export const loadingOn = (page) => page.getByRole("status", { name: "Loading" });

/** The page, once loaded, passes axe, and nothing on it scrolls sideways. */
export async function expectSound(page, name = page.url()) {
  await expect(loadingOn(page)).toHaveCount(0);
  await expectSoundAsItIs(page, name);
}

export async function expectSoundAsItIs(page, name) {
  // Colours are judged at rest, not halfway through a transition. Waiting can hang, as one in a
  // part that is not drawn may never end.
  await page.evaluate(() =>
    document
      .getAnimations()
      .filter((moving) => moving instanceof CSSTransition)
      .forEach((moving) => moving.finish()),
  );
  // Left to itself it sends its whole source twice for every run, which is slow.
  const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
  // The other mode opens a second page for every run, which only frames need.
  const { violations } = await new AxeBuilder({ page, axeSource })
    .setLegacyMode()
    .withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"])
    .analyze();
  expect
    .soft(
      violations.map(({ id, nodes }) => ({
        name,
        id,
        html: nodes[0].html,
        why: nodes[0].failureSummary,
      })),
    )
    .toEqual([]);
  await expectNoSidewaysScroll(page, name);
}

export async function expectNoSidewaysScroll(page, name) {
  const scrollsSideways = () =>
    [...document.querySelectorAll("html, dialog, .overflow-y-auto")].some(
      (box) => box.scrollWidth > box.clientWidth,
    );
  expect.soft(await page.evaluate(scrollsSideways), `${name} scrolls sideways`).toBe(false);
}

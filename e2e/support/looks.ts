// A look is a screen and a theme. Axe takes about a second for each, so a usual run samples them.
import { expect } from "@playwright/test";
import { expectNoSidewaysScroll, expectSound, loadingOn } from "./soundness";

/** Set by `npm test -- all`. */
export const IS_EVERY_LOOK = process.env.HOLDPOINT_TEST_EVERY_LOOK === "true";

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 740 };

/** For a page's main state. */
export const MAIN_LOOKS = [
  { screen: PHONE, colorScheme: "light", isJudged: IS_EVERY_LOOK },
  { screen: PHONE, colorScheme: "dark", isJudged: true },
  { screen: DESKTOP, colorScheme: "dark", isJudged: IS_EVERY_LOOK },
  { screen: DESKTOP, colorScheme: "light", isJudged: true },
];

/** For dialogs and empty states, which are made of the same few parts on every page. */
export const SIDE_LOOKS = [
  { screen: PHONE, colorScheme: "dark", isJudged: true },
  { screen: DESKTOP, colorScheme: "light", isJudged: IS_EVERY_LOOK },
];

/** Nothing scrolls sideways in any of the looks, and axe passes those that it judges. */
export async function expectSoundIn(looks, page, state) {
  await expect(loadingOn(page)).toHaveCount(0);
  for (const { screen, colorScheme, isJudged } of looks) {
    await page.setViewportSize(screen);
    await page.emulateMedia({ colorScheme });
    const name = `${state}, ${screen.width} wide, ${colorScheme}`;
    if (isJudged) await expectSound(page, name);
    else await expectNoSidewaysScroll(page, name);
  }
}

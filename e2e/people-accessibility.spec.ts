import { startProvider } from "../tests/support/identity-provider";
import { enrolPasskey } from "../tests/support/authenticator";
import { unique } from "../tests/support/callers";
import { PHONE, test } from "./support/fixtures";
import { expectSound } from "./support/soundness";

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  test.describe(screen, () => {
    test.use(options);

    test("the pages about people pass axe in light and dark, and none scrolls sideways", async ({ page, admin, addMember, portal }) => {
      async function expectSoundInBothThemes(name) {
        await page.getByRole("heading", { level: 1 }).waitFor();
        for (const colorScheme of ["light", "dark"]) {
          await page.emulateMedia({ colorScheme });
          await expectSound(page, name);
        }
      }

      async function expectSoundDialog(button) {
        await page.getByRole("button", { name: button, exact: true }).first().click();
        await expectSoundInBothThemes(button);
        await page.keyboard.press("Escape");
      }

      await page.goto("/app/sso");
      await expectSoundInBothThemes("no provider");
      const [provider, member, teams] = [await startProvider(portal.url), await addMember("reviewer"), [unique("platform"), unique("security")]];
      for (const name of teams) await admin.post("/api/v1/teams", { name });
      await admin.post(`/api/v1/members/${member.id}/teams`, { teams });
      await enrolPasskey(member);
      await admin.post("/api/v1/sso", { ...provider.client, groups: [{ group: "portal-admins", role: "admin" }, { group: "site-reliability", role: "reviewer", teams }] });
      await provider.close();
      const invitation = (await admin.post("/api/v1/invitations", { email: `${unique("new")}@example.test`, role: "developer" })).body;

      await page.goto("/app/sso");
      await expectSoundInBothThemes("sign-on");
      await expectSoundDialog("Edit the provider");
      await expectSoundDialog("Edit groups");
      await page.goto("/app/members");
      await expectSoundInBothThemes("members");
      await expectSoundDialog("Teams");
      await page.context().addCookies([member.cookie]);
      for (const [name, path] of Object.entries({ account: "/app/account", "sign-in": "/signin?error=sso_no_role", invitation: invitation.url })) {
        await page.goto(path);
        await expectSoundInBothThemes(name);
      }
      await admin.post("/api/v1/sso/remove");
    });
  });
}

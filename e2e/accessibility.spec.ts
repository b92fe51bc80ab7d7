import { evidenceRecord, inSeconds } from "../tests/support/callers";
import { barOf, decide, expect, PHONE, test } from "./support/fixtures";
import { expectSound } from "./support/soundness";

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  for (const colorScheme of ["light", "dark"]) {
    test.describe(`${screen}, ${colorScheme}`, () => {
      test.use({ ...options, colorScheme });

      test("every page passes axe, and none scrolls sideways", async ({ page, hold, gate, admin }) => {
        const pending = await hold("API_TOKEN=Zk82hQ0vLm4xT7 deploy \u200b--all", { expires_ts: inSeconds(290), rule: "r".repeat(300) });
        const denied = await hold(null);
        await decide(admin, denied, "deny");
        await gate.push("/api/v1/evidence", [evidenceRecord({ verdict: "require_approval", hold: { hold_id: denied.hold_id } }), evidenceRecord({ verdict: "deny" })]);
        await gate.push("/api/v1/holds", [], { key: "00".repeat(32) });
        const exported = (await admin.post("/api/v1/attestations", { from: inSeconds(-3600), to: inSeconds(60) })).body.id;
        await expect.poll(async () => (await admin.get(`/api/v1/attestations/${exported}`)).body.status, { timeout: 60_000 }).toBe("ready");

        const task = (await gate.post("/api/v1/tasks", { task: `Install ${"x".repeat(200)} and run the mi\u200bgration` })).body;

        const paths = ["tasks", `tasks/${task.id}`, `holds?hold=${task.hold_id}`, `attest/${exported}`, "holds", `holds?status=closed&hold=${denied.id}`, "decisions", "attest?entry=1&about=log", "gates", "gates?register=1", `gates/${gate.id}`, "members", "rules", "retention", "account"];
        for (const path of [...paths.map((inApp) => `/app/${inApp}`), "/signin", "/setup", "/invite#unknown", "/nowhere"]) {
          await page.goto(path);
          await page.getByRole("heading", { level: 1, includeHidden: true }).first().waitFor({ state: "attached" });
          await expectSound(page);
        }
        await page.goto(`/app/holds?hold=${pending.id}`);
        await barOf(page).getByRole("button", { name: "Approve" }).click();
        await expectSound(page);
      });
    });
  }
}

// What every real agent must do, whatever its own contract is.
import { TestGate } from "../../../tests/support/callers";
import { decide, expect, startPortal } from "../../support/fixtures";
import { has, pathWith, expectResults, test } from "./fixtures";

export function testEveryOutcome() {
  test("it does what is allowed or approved, not what is denied, and hears why", async ({
    driver,
    connect,
    agent,
    model,
    laptop,
    admin,
    pendingHold,
  }) => {
    laptop.write("shop/invoices/2026.csv", "");
    await connect();
    const env = { PATH: pathWith(driver.name) };
    expect(await laptop.holdpoint(["doctor"], { env })).toMatchObject({ code: 0 });
    const reported = (status, exit_code) =>
      driver.tellsNoExitCode ? { status: "unknown", exit_code: null } : { status, exit_code };
    const commands = ["touch new.txt", "rm -r ./old", "rm -r ./invoices", "rm -r ./old ./gone"];
    const run = agent(commands.map(driver.shell), { flags: driver.unattended });

    const first = await pendingHold();
    expect(first.summary).toContain("rm -r ./old");
    expect([has(laptop, "new.txt"), has(laptop, "old")]).toEqual([true, true]);
    await decide(admin, first, "approve", "Those reports are stale");
    const second = await pendingHold();
    expect(second.summary).toContain("rm -r ./invoices");
    await decide(admin, second, "deny", "Accounts still needs them");
    const third = await pendingHold();
    await decide(admin, third, "approve");
    await run;

    expect([has(laptop, "old"), has(laptop, "invoices/2026.csv")]).toEqual([false, true]);
    expect(model.toldAfter(2)).toContain("Accounts still needs them");
    await expectResults(admin, [first, second, third]).toMatchObject([
      [{ ...reported("succeeded", 0), authority: "approved", differs: false }],
      [],
      [{ ...reported("failed", 1), differs: false }],
    ]);
  });

  test("Ctrl-C ends its hold, which can then not be approved", async ({
    driver,
    connect,
    agent,
    laptop,
    admin,
    pendingHold,
  }) => {
    await connect();
    const run = agent([driver.shell("rm -r ./old")], { flags: driver.unattended });
    const hold = await pendingHold();
    run.interrupt();
    await run;

    // A hook that is killed outright cannot withdraw, and its hold ends after a minute's silence.
    const statusOf = async () => (await admin.get(`/api/v1/inbox/${hold.id}`)).body.status;
    await expect.poll(statusOf, { timeout: 100_000 }).toBe("withdrawn");
    expect((await decide(admin, hold, "approve")).status).toBe(409);
    expect(has(laptop, "old")).toBe(true);
  });

  test("it does nothing while the portal is down, and hears why", async ({
    driver,
    agent,
    model,
    laptop,
    machine,
  }) => {
    const { url, server, admin } = await startPortal(machine);
    const gate = new TestGate(url, (await admin.post("/api/v1/gates", { name: "laptops" })).body);
    expect(await laptop.connect(driver.name, gate, admin)).toMatchObject({ code: 0 });
    await server.stop();
    await agent([driver.shell("touch new.txt")], { flags: driver.unattended });

    expect(has(laptop, "new.txt")).toBe(false);
    expect(model.toldAfter(0)).toContain("Holdpoint is unreachable");
  });
}

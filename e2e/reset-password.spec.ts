import { existsSync } from "node:fs";
import { join } from "node:path";
import { ADMIN, ADMIN_SETTINGS, expect, PASSWORD, signInOverHttp, test } from "./support/fixtures";
import { READY } from "./support/program";

test("reset-password reads a password from standard input, and says why when it changes nothing", async ({
  machine,
}) => {
  const settings = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const run = (args, more = {}) =>
    machine.holdpoint(["reset-password", ...args], { ...settings, ...more }).ended;
  const pipe = (password) =>
    machine.shell(
      `./bin/holdpoint.mjs reset-password ${ADMIN.email.toUpperCase()} --password-stdin <<'END'\n${password}\nEND`,
      settings,
    ).ended;
  const failure = (words) => ({ code: 2, stdout: "", stderr: expect.stringContaining(words) });

  const elsewhere = join(machine.home, "elsewhere");
  expect(await run([ADMIN.email], { HOLDPOINT_DATA_DIR: elsewhere })).toMatchObject(
    failure("the server's own settings"),
  );
  expect(await run([ADMIN.email])).toMatchObject(failure("the server's own settings"));
  expect([elsewhere, join(settings.HOLDPOINT_DATA_DIR, "log.key")].map(existsSync)).toEqual([
    false,
    false,
  ]);

  const server = machine.holdpoint(["serve"], settings);
  await server.says(READY);
  await server.stop();
  expect(await run([ADMIN.email, PASSWORD])).toMatchObject(failure("too many arguments"));
  expect(await run(["nobody@example.test"])).toMatchObject(failure("is not a member"));
  expect(await pipe("short")).toMatchObject(failure("at least 12 characters"));
  expect(await pipe(PASSWORD)).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.not.stringContaining(PASSWORD),
  });

  const [, url] = await machine.holdpoint(["serve"], settings).says(READY);
  const admin = await signInOverHttp(url, { email: ADMIN.email, password: PASSWORD });
  expect((await admin.get("/api/v1/log/entries?limit=1")).body.items).toMatchObject([
    { type: "member.password_reset" },
  ]);
});

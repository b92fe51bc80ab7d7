import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { routes } from "@/lib/portal/http/routes";
import { sessionSecret } from "@/lib/portal/http/session-cookie";
import { checkPassword } from "@/lib/portal/people/check-password";
import { dump } from "./support/database-owner";
import { ADMIN, PASSWORD, startPortal } from "./support/portal";

test("no password, token or key is in the database in clear, or in any later reply", async ({
  onTestFinished,
}) => {
  const t = await startPortal();
  onTestFinished(t.close);
  const { admin } = t;
  await t.addMember("reviewer");
  const gate = await t.addGate();
  const rotated = (await admin.post(`/api/v1/gates/${gate.id}/rotate`)).body;
  const oneTime = (
    await admin.post(`/api/v1/gates/${gate.id}/registration-tokens`, { purpose: "gate" })
  ).body.token;
  const mistyped = "typed into the email field";
  const unknownToken = `rfx_gate_${"x".repeat(43)}`;
  await checkPassword(t.portal, mistyped, "a wrong guess", "127.0.0.1");
  for (const token of [unknownToken, gate.secrets.gate_token]) {
    await t.bearer(token).get("/api/v1/holds/resolutions");
  }
  const keyIn = (file) => readFileSync(join(t.variables.HOLDPOINT_DATA_DIR, file), "utf8").trim();
  const keys = [
    gate.secrets.evidence_signing_key,
    rotated.evidence_signing_key,
    keyIn("log.key"),
    keyIn("encryption.key"),
    sessionSecret(t.portal),
  ];
  const texts = [
    ...[
      ADMIN.password,
      PASSWORD,
      mistyped,
      unknownToken,
      gate.secrets.gate_token,
      rotated.gate_token,
      oneTime,
      ...keys,
    ],
    (await t.bearer(oneTime).post("/api/v1/agent/connect")).body.core_credential.token,
    (await admin.post("/api/v1/me/tokens", { name: "script", scopes: ["read"] })).body.token,
    (await admin.post("/api/v1/invitations", { email: "guest@example.test", role: "admin" })).body
      .token,
  ];
  const spellings = [
    ...texts.flatMap((text) => [text, Buffer.from(text).toString("hex"), btoa(text)]),
    ...keys.map((key) => Buffer.from(key, "hex").toString("base64")),
  ];

  const stored = await dump(t);
  expect(stored).toContain("guest@example.test");
  expect(spellings.filter((secret) => stored.includes(secret))).toEqual([]);

  const paths = routes
    .filter(({ method }) => method === "GET")
    .map(({ path }) => path.replace("{id}", gate.id).replace("{index}", "0"));
  const replies = JSON.stringify(
    (await Promise.all(paths.map((path) => admin.get(path)))).map(({ body }) => body),
  );
  expect(replies).toContain("guest@example.test");
  expect([...spellings, "scrypt$"].filter((secret) => replies.includes(secret))).toEqual([]);
});

import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { SECRET_COMMANDS } from "@/tests/support/secret-commands";
import { holdsSecret, maskEnvelope } from "./envelope-secrets";
import { findSecrets, maskText } from "./find-secrets";

const SECRET = "hun" + "ter2Zq81";
const RANDOM = "q7Zt2LmX9vB4nR8sK1dW5yH3cF6jP0aE";
const fill = (template, value = SECRET) => template.replace("§", () => value);

describe("the strict view", () => {
  it.each(SECRET_COMMANDS)("masks the secret in %j, and nothing is left to find", (template) => {
    const masked = maskText(fill(template));
    expect(masked).not.toMatch(/hunt|Zq81/);
    expect(masked).toContain(template.split("§")[1].slice(1));
    expect(findSecrets(masked)).toEqual([]);
  });

  it.each([
    `sh -c 'mysql -p§ -e "DROP TABLE a"'`,
    `sshpass -p § ssh -p 2222 host mkdir -p dir`,
    "echo `sqlcmd -P § -Q go`",
    "echo `echo \\`mysql -p§\\``",
    `mysql -p§ -e "DROP TAB`,
    `ls # then mysql -p§`,
    `Don't (ever) run sshpass -p § again`,
    `The password is §.`,
    `the password for root was §, so rotate it`,
    `subprocess.run(["mysql", "-p§"])`,
    `machine example.test login ana password §`,
    `db:\n  password: §\n  host: a`,
    `- name: DB_PASSWORD\n  value: §`,
    `kind: Secret\nstringData:\n  url: §\ntype: Opaque`,
    `tool login -u ana -p § example.test`,
    `sudo -S sh <<END\n§\nreboot\nEND`,
    `kubectl patch secret db -p '{"stringData":{"dsn":"§"}}'`,
    `heroku config:set MODE=live MAILER=§ -a shop`,
    `netlify env:set SIGNER §`,
    `user.update({ hash: bcrypt('§') })`,
    `<password>§</password>`,
    `define('DB_PASSWORD', '§');`,
    `db.example.test:5432:app:ana:§`,
    "run --password=${DB_PASSWORD:-§}",
    `curl -d 'user=a&password=§&keep=1' https://example.test`,
  ])("masks only the secret in %j", (template) => {
    expect(maskText(fill(template))).toBe(fill(template, "[masked]"));
  });

  it.each(["swordfish", "correct horse battery", "p@ss/w#rd!$x", "123456", "пароль"])(
    "masks all of the password %j",
    (password) => {
      for (const template of [`mysql -p'§' a`, `sh -c "sshpass -p '§' ssh a"`, `DB_PASS='§' run`]) {
        expect(maskText(fill(template, password))).toBe(fill(template, "[masked]"));
      }
    },
  );

  it.each(["gh" + "p_", "gl" + "pat-", "hv" + "s.", "h" + "f_", "rfx_gate_", "sk" + "_live_"])(
    "masks a token that starts %s wherever it stands",
    (prefix) => {
      for (const template of [
        "§",
        "eval §",
        "use § for it",
        `{"a":"x\\n§"}`,
        "https://a.test/§/b",
      ]) {
        expect(maskText(fill(template, prefix + RANDOM))).toBe(fill(template, "[masked]"));
      }
    },
  );

  it("masks a private key, even one that was cut short", () => {
    const opening = `-----BEGIN OPENSSH PRIVATE${" "}KEY-----\n`;
    expect(maskText(`${opening}${RANDOM}\n${RANDOM}`)).toBe(`${opening}[masked]`);
  });

  it.each([
    "rm -rf ./build",
    "kubectl delete secret old-certificate",
    "PGPASSWORD=$PASSWORD psql",
    'deploy --token "${TOKEN}" --password-file /run/db',
    "TOKEN=$(gh auth token) make",
    "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
    "curl https://example.test:8443/users/@ana",
    "docker run -u 1000:1000 -p 8080:80 app",
    "mysql -p shop",
    "echo ana | sudo tee -a /etc/passwd",
    "if result in ('pass', 'fail'): count += 1",
    "sshpass -e ssh -p 2222 host",
    "rm task-0123456789abcdefgh.log",
    "git commit -m 'Fix token: it expired too early'",
    "const token = await readToken(request);",
    "interface Login { password: string; apiKey: string }",
    "aws s3api delete-object --bucket a --key reports/2026/q1.csv",
    "MAX_TOKENS=4096 REQUIRE_PASSWORD=false CACHE_KEY=build7cache run",
    "The password was rotated yesterday, and the token is read-only.",
  ])("leaves %j as it is", (text) => {
    expect(findSecrets(text)).toEqual([]);
  });
});

it("spans are in order, and the strict view masks all that a decider's does", () => {
  const pieces = [
    ...["PASSWORD=", "curl ", "mysql ", "-p", "-u ", "echo ", "sh -c ", "https://a:", "--token="],
    ...[SECRET, `gh${"p_"}${RANDOM}`, "<<E\n", "$(", ...` \n;&|<>'"\`$\\(){}*@:/#`],
  ];
  const check = (parts) => {
    const text = parts.join("");
    const strict = findSecrets(text);
    const edges = [0, ...strict.flatMap(({ start, end }) => [start, end]), text.length];
    expect(edges).toEqual(edges.toSorted((one, other) => one - other));
    for (const { start, end } of findSecrets(text, "decider")) {
      expect(strict.some((span) => span.start <= start && end <= span.end)).toBe(true);
    }
  };
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 });
  fc.assert(fc.property(texts, check), { seed: 1, numRuns: 2000 });
});

it.each(["x ".repeat(100_000), "$(".repeat(5000), "(".repeat(50_000)])(
  "a text that the parser cannot take is searched still: %#",
  (padding) => {
    expect(maskText(`${padding}\nmysql -p${SECRET}`)).toBe(`${padding}\nmysql -p[masked]`);
  },
);

describe("an envelope", () => {
  it.each([
    { params: { database: { password: SECRET } } },
    { params: { headers: { Authorization: [`Bearer ${SECRET}`] } } },
    { params: { command: ["mysql", `-p${SECRET}`] } },
    { params: { command: "sshpass", args: ["-p", SECRET, "ssh", "web"] } },
    { params: { env: [{ name: "DB_PASSWORD", value: SECRET }] } },
    { params: { command: `vault login ${SECRET}` }, target: { ref: SECRET } },
    { params: { file_path: ".env", content: `APP_NAME=shop\nAPP_KEY=${SECRET}\n` } },
  ])("%j is masked in every field", (envelope) => {
    const masked = maskEnvelope(envelope);
    expect(JSON.stringify(masked)).toBe(JSON.stringify(envelope).replaceAll(SECRET, "[masked]"));
    expect([holdsSecret(envelope), holdsSecret(masked)]).toEqual([true, false]);
  });

  it("that holds no secret is left as it came", () => {
    const envelope = parseExact('{"params":{"command":"ls","account":12345678901234567890}}');
    expect(maskEnvelope(envelope)).toBe(envelope);
  });
});

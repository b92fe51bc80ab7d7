// A mask takes all of a secret, and none of the command around it.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { quoteWord } from "@/lib/core/base/shell-words";
import { summariseAction } from "@/lib/core/wording/summarise-action";
import { SECRET_COMMANDS } from "@/tests/support/secret-commands";
import { maskEnvelope } from "./envelope-secrets";
import { findSecrets, maskText } from "./find-secrets";
import { maskRemarks } from "./mask-remarks";

const SECRET = "Hun" + "ter2x9abc";
const fill = (template, value = SECRET) => template.replaceAll("§", () => value);
const expectMasked = (template, value) =>
  expect(maskText(fill(template, value))).toBe(fill(template, "[masked]"));

describe("what follows a secret's name", () => {
  it.each([
    `grep -q "API_KEY=" .env && rm -rf build/ dist/`,
    `grep -q 'password:' a.yml; rm -rf 'old files'`,
    `grep -q "API_KEY=" .env || run password="§"`,
    `sh -c 'grep "TOKEN=" .env && rm -rf "a b"'`,
    `sh -c 'PASSWORD=§;./wipe'`,
    `TOKEN=§<(rm -rf a) run`,
    `echo password\n"./wipe" all`,
    `echo -----BEGIN PRIVATE${" "}KEY-----\nreboot`,
  ])("stays in %j", (template) => expectMasked(template));

  it.each([
    [`curl -H Cookie:§ x.test; rm -rf /srv/data`, "id=b7"],
    [`curl -H 'Cookie: §' x.test`, "a=b; session=c"],
    [`Cookie: §`, "a=b; session=c"],
  ])("stays after the cookies in %j", expectMasked);

  it.each([
    [`Denied: it prints "password:" and then drops the users table`],
    [`It's looking for 'token=' and then it doesn't stop`],
    [`The password is §, so change it`, "ab1&cd;Ef9"],
    [`It sets "password": "§" and stops`, "correct horse"],
  ])("stays in the reason %j", (template, value) => {
    expect(maskRemarks({ reason: fill(template, value) }).reason).toBe(fill(template, "[masked]"));
  });

  it("masking never removes a later command of a script", () => {
    const names = [
      "API_KEY=",
      "password:",
      "password ",
      "Cookie:a=",
      "Bearer ",
      "://a:",
      "<token>",
    ];
    const mention = fc
      .tuple(
        fc.constantFrom("grep ", "curl -H ", "echo x", "A=1 run --set="),
        fc.constantFrom('"', "'", ""),
        fc.constantFrom(...names),
        fc.constantFrom("", SECRET),
        fc.constantFrom("", " .env", ' "a b"'),
      )
      .filter(([, quote, name]) => quote !== "" || name !== "<token>")
      .map(([lead, quote, name, value, rest]) => lead + quote + name + value + quote + rest);
    const ordinary = SECRET_COMMANDS.filter((one) => !one.includes("\n")).map((one) => fill(one));
    const scripts = fc.tuple(
      fc.oneof(mention, fc.constantFrom(...ordinary)),
      fc.constantFrom(";", "; ", "&&", " || ", "&", "\n"),
      fc.constantFrom("rm -rf b/", "./wipe2", `"drop" 'a b'`, "scp a@b:c .", "echo '</token>'"),
      fc.boolean(),
    );
    const check = ([first, separator, later, isNested]) => {
      const script = first + separator + later;
      const text = isNested ? `sh -c ${quoteWord(script)}` : script;
      const ending = isNested ? quoteWord(` ${separator}${later}`).slice(2) : separator + later;
      expect(maskText(text).slice(-ending.length)).toBe(ending);
    };
    fc.assert(fc.property(scripts, check), { seed: 1, numRuns: 600 });
  });
});

describe("a command that a sentence quotes", () => {
  it.each([
    "I ran § and it failed",
    "It runs `§`, which is wrong.",
    "Don't run § here",
    "See (§).",
  ])("keeps no secret in %j", (sentence) => {
    const reasons = SECRET_COMMANDS.map((command) => fill(sentence, fill(command)));
    const masked = reasons.map((reason) => maskRemarks({ reason }).reason);
    expect(masked.filter((reason) => reason.includes(SECRET))).toEqual([]);
  });
});

describe("a password that looks like shell syntax", () => {
  it.each([
    [`mysql -p'§' -e "DROP TABLE a"`, "Xy$(9kLm2"],
    [`PGPASSWORD='§' psql`, "$K9XW!mq2z"],
    [`mysql -p§`, "Your_Pass123"],
    [`psql 'postgres://app:§@db/app'`, "Xy$(9kLm2"],
    [`curl -d '{"password":"§"}' x.test`, "$K9XW!mq2z"],
    [`echo "$(mysql -p'§')"`, "a`b`9kLm2"],
  ])("is masked in %j", expectMasked);

  it.each([
    `sh -c 'mysql -p$DB_PASS'`,
    `sh -c 'TOKEN=$X'`,
    `sh -c "mysql -p'$DB_PASS'"`,
    `retry 'mysql -p"$(cat file)" shop'`,
    `eval TOKEN='$(rm -rf a)'`,
    "curl -H Cookie:a=b x.test; rm -rf /srv/data",
    "cat > ci.yml <<'E'\ntoken: ${{ secrets.A }}\npassword: ${DB_PASS}\nE",
    "API_KEY=your-api-key TOKEN=YOUR_TOKEN_HERE run",
  ])("is not seen in %j", (text) => expect(maskText(text)).toBe(text));

  it("is masked whole, whatever symbols it has", () => {
    const unit = fc.constantFrom(...'abcXYZ0189$$(()){}``!#%&*;<>|@\\"-_=+/:?~[],.^');
    const passwords = fc.string({ unit, minLength: 23, maxLength: 23 }).map((rest) => `${rest}7`);
    const templates = fc.constantFrom(`mysql -p'§' -e "DROP TABLE a"`, `PGPASSWORD='§' psql`);
    const check = (template, password) => void expectMasked(template, password);
    fc.assert(fc.property(templates, passwords, check), { seed: 1, numRuns: 1000 });
  });
});

describe("a secret that is repeated", () => {
  it.each([
    { params: { command: "export TOKEN=§; ./deploy §" } },
    { params: { command: "./deploy §", password: "§" } },
    { params: { password: "§" }, target: { ref: "db/§" }, context: { hold_reason: "Uses §" } },
    {
      params: {
        env: [
          { name: "DB_PASSWORD", value: "§" },
          { name: "LEGACY", value: "§" },
        ],
      },
    },
  ])("is masked all through %j", (template) => {
    const json = JSON.stringify(template);
    const envelope = JSON.parse(fill(json));
    expect(JSON.stringify(maskEnvelope(envelope))).toBe(fill(json, "[masked]"));
    expect(summariseAction(envelope)).not.toContain(SECRET);
  });

  it.each([
    ["kubectl", "kubectl delete ns shop"],
    ["python3", "timeout 5 python3 wipe.py"],
    ["prod-db-2", "dropdb prod-db-2"],
    ["Wipe2All", "./Wipe2All now"],
    ["Wipe2All", "sh -c 'Wipe2All now'"],
    ["Backup2026Q", "rm -rf Backup2026Q"],
    ["x1;Reboot", "echo x1;Reboot"],
  ])("is no way to hide %j in %j", (password, command) => {
    const declared = `PASSWORD='${password}'; ${command}`;
    const masked = (params) => maskEnvelope({ params }).params.command;
    expect(masked({ command: declared })).toBe(`PASSWORD='[masked]'; ${command}`);
    expect(masked({ command, password })).toBe(command);
  });
});

describe("a very long text", () => {
  it("is searched to its end if few of its lines hint at a secret", () => {
    expectMasked(`${"some ordinary words\n".repeat(20_000)}mysql -p§\nreboot`);
  });

  it("is masked from where the search stopped, and shown to a decider", () => {
    const line = `# a key ${"-".repeat(1016)}\n`;
    const text = `${line.repeat(200)}mysql -p${SECRET}`;
    expect(maskText(text)).toBe(`${line.repeat(128)}[masked]`);
    expect(findSecrets(text, "decider")).toEqual([]);
  });
});

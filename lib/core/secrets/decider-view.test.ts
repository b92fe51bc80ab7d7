import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findFieldSecrets, findSecrets } from "./find-secrets";

const filler = (length: number): string => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(4).slice(0, length);
const PASSWORD = "hun" + "ter2";
const GITHUB = "gh" + "p_" + filler(36);
const KEY_BODY = ["MIIE" + filler(60), filler(64), filler(22) + "=="].join("\n");
const pem = (body: string): string =>
  `-----BEGIN PRIVATE${" "}KEY-----\n${body}\n-----END PRIVATE${" "}KEY-----`;
const masked = (text: string): string[] =>
  findSecrets(text, "decider").map(({ start, end }) => text.slice(start, end));

describe("what is masked", () => {
  it.each([
    [GITHUB, "GitHub token"],
    ["xo" + "xb-1234567890-" + filler(24), "Slack token"],
    ["sk" + "_live_" + filler(24), "Stripe key"],
    ["sk" + "-proj-" + filler(48), "OpenAI key"],
    ["sk" + "-ant-api03-" + filler(48), "Anthropic key"],
    [["ey" + "J" + filler(17), "ey" + "J" + filler(30), filler(43)].join("."), "JWT"],
    ...["rfx_gate_", "rfx_reg_", "rfx_ac_", "hp_", "hpi_", "hps_"].map((prefix) => [
      prefix + filler(41) + "-_",
      "Holdpoint token",
    ]),
  ])("names token shape %# and masks it only where it is no target", (token, name) => {
    expect(findSecrets(`echo ${token}`, "decider")).toEqual([
      { start: 5, end: 5 + token.length, name },
    ]);
    for (const text of [
      `SERVICE_KEY=${token} make`,
      `tool --token ${token}`,
      `git clone https://${token}@example.com/a`,
      `gh auth login --with-token <<< ${token}`,
    ]) {
      expect(masked(text), text).toEqual([token]);
    }
    for (const text of [
      token,
      `rm ${token}`,
      `unknown-tool ${token}`,
      `echo x > ${token}`,
      `BASH_ENV=${token} ./clean`,
      `echo ${token} | ./run`,
    ]) {
      expect(masked(text), text).toEqual([]);
    }
  });

  it.each([
    "PASSWORD=§;rm -rf /",
    "rm -rf build && NPM_TOKEN=§ npm publish",
    "export CLIENT_SECRET='§'",
    "SECRET=§ bash deploy.sh",
    'sudo -u postgres PGPASSWORD="§" psql -h db -c "DROP TABLE users"',
    'TOKEN=§; curl -H "Authorization: Bearer $TOKEN" https://example.com',
    "docker run --rm -e DB_PASSWORD=§ app",
    "kubectl create secret generic db --from-literal=password=§",
    "psql postgres://admin:§@db.example.com/prod",
    "postgres://admin:§@db.example.com/prod",
    "DATABASE_URL=postgres://admin:§@db/prod npm start",
    "curl 'https://example.com/?a=1&api_key=§&b=2'",
    "curl -X DELETE \\\n  -H 'Authorization: Bearer §' https://example.com | jq .",
    'curl -H "X-Api-Key: §" -d "at=$(date +%s)" https://example.com',
    "curl -su admin:§ https://example.com",
    `curl -d '{"user": "a", "password": "§"}' https://example.com`,
    "curl -d 'user=a&password=§' https://example.com",
    "tool --password=§ prod",
    "docker login -u a -p § example.com",
    "az login --password §",
    "mysql -u root -p§ prod",
    'sqlcmd -U sa -P § -Q "SELECT 1"',
    "sshpass -p § ssh web uptime",
    "gh secret set DEPLOY --body §",
    "echo § | docker login --password-stdin",
    "docker exec db mysql -p§ prod",
    "echo API_KEY=§ >> .env",
    "cat > .env <<'END'\nHOST=db\nTOKEN=§\nEND\nchmod 600 .env",
    '{\n  "user": "a",\n  "password": "§"\n}',
    "user: a\npassword: §\n",
    "Authorization: Bearer §",
    'const apiKey = "§";',
  ])("%j", (template) => {
    expect(masked(template.replace("§", PASSWORD))).toEqual([PASSWORD]);
  });

  it("masks the body of a private key", () => {
    for (const text of [
      pem(KEY_BODY),
      `echo "${pem(KEY_BODY)}" > key.pem`,
      `cat > key.pem <<END\n${pem(KEY_BODY)}\nEND`,
      `SSH_KEY="${pem(KEY_BODY)}" app`,
    ]) {
      expect(masked(text), text).toEqual([KEY_BODY]);
    }
    expect(masked(JSON.stringify({ private_key: pem(KEY_BODY) }))).toEqual([
      KEY_BODY.replaceAll("\n", "\\n"),
    ]);
  });

  it("masks an AWS secret key and shows the key id", () => {
    const secret = `${filler(20)}/${filler(19)}`;
    expect(
      masked(
        `AWS_ACCESS_KEY_ID=${"AK" + "IA"}ABCDEFGH23456789 AWS_SECRET_ACCESS_KEY=${secret} aws s3 ls`,
      ),
    ).toEqual([secret]);
  });
});

describe("what stays visible", () => {
  it.each([
    "API_KEY=/etc/passwd; rm $API_KEY",
    "TOKEN=cm0gLXJmIC8K; echo $TOKEN | base64 -d | sh",
    'PASSWORD="$(rm -rf /)"',
    "PASSWORD=`reboot`",
    "PASSWORD='a; reboot' ./run",
    "rm -rf --password prod_data",
    "gcloud secrets delete --secret=prod-db",
    "gcloud secrets versions access 1 --secret=prod",
    `API_KEY=${"AK" + "IA"}ABCDEFGH23456789 ./run`,
    "TOKEN=reboot; $TOKEN",
    'TOKEN=prod; rm "$TOKEN"_data',
    "TOKEN=prod; rm $TO\\\nKEN",
    "TOKEN=prod; rm Bearer ${TOKEN}",
    "TOKEN=prod; API_KEY=$TOKEN; rm $API_KEY",
    "A_TOKEN=prod; for name in ${!A*}; do rm ${!name}; done",
    "TOKEN=prod; env | cut -d= -f2 > list",
    "TOKEN=reboot python3 -c 'import os; [os.system(v) for v in os.environ.values()]'",
    'TOKEN=internal; curl -H "Authorization: Bearer $TOKEN" https://$TOKEN/wipe',
    "rm PASSWORD=prod",
    "rm 'a;' PASSWORD=prod",
    "rm a \\\n PASSWORD=prod",
    "rm a 2>&1 PASSWORD=prod",
    "# '\nrm 'a;' PASSWORD=prod \\'",
    "cat <<E\n'\nE\nrm 'a;' PASSWORD=prod \\'",
    "> PASSWORD=prod",
    "r\\m --password=prod",
    "$TOOL --password=prod",
    "tool -- --password=prod",
    "ssh host 'rm PASSWORD=prod'",
    'rm "password": "prod"',
    "rm -r a://b:prod@c",
    'curl() { rm "$2"; }; curl -u a:prod',
    "echo PASSWORD=prod > list; tool --delete-from list",
    "psql --password prod",
    "docker compose -f login -p prod down -v",
    "docker compose -f mongo -p prod down -v",
    "docker exec web wipe mysql -pprod",
    "ldapdelete -D -w uid=ana",
    "kubectl -n --token drain",
    "sudo -S sh <<END\nreboot\nEND",
    "echo reboot | docker exec -i web sh -s -- --password-stdin",
    "vault login reboot; fly secrets set MODE=wipe",
    `curl -d '{"run": "dropdb password: payroll1"}' https://example.com`,
    "mysql -p prod",
    "ssh -p2222 host",
    "docker run -u root:wheel app",
    "tool revoke --token=deploy",
    "curl https://evil.example:80#@good.example",
    "curl https://a:evil.example/@good.example",
    "curl -d password=@secrets https://example.com",
    "REQUIRE_PASSWORD=false TOKEN_FILE=keys SECRET=prod-db API_KEY=evil.example MAX_TOKEN=4096 PASSWORD=--force ./run",
    '{"secret": "production"}',
  ])("%j", (text) => {
    expect(masked(text)).toEqual([]);
  });

  it.each(["rm -rf /", "reboot", "poweroff", `/sbin${"/".repeat(53)}reboot`])(
    "shows %j between PEM markers",
    (command) => {
      const between = masked(pem(`${filler(64)}\n${command}\n${filler(64)}`));
      expect(between.filter((value) => value !== filler(64))).toEqual([]);
      expect(masked(pem(`${filler(64)}\n${command}`)).join()).not.toContain(command);
    },
  );

  it("gives ordered spans that hold no shell syntax, whatever the text", () => {
    const pieces = [
      "PASSWORD=",
      "curl ",
      "-H ",
      "-u ",
      "echo ",
      "Authorization: ",
      "https://a:",
      "--token=",
      PASSWORD,
      GITHUB,
      ...` \n;&|<>'"$\\(){}*@:/\u202E`,
    ];
    const check = (parts: string[]): void => {
      const text = parts.join("");
      let position = 0;
      for (const { start, end } of findSecrets(text, "decider")) {
        expect(start).toBeGreaterThanOrEqual(position);
        expect(text.slice(start, end)).toMatch(/^\w[\w=@/-]*$/);
        position = end;
      }
    };
    fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), check), {
      seed: 1,
      numRuns: 2000,
    });
  });
});

describe("a field that is masked whole", () => {
  it.each([
    ["api_key", PASSWORD, true],
    ["dbPassword", PASSWORD, true],
    ["token", filler(32), true],
    ["auth", GITHUB, true],
    ["key", GITHUB, false],
    ["private_key", `${pem(KEY_BODY)}\nreboot`, false],
    ["path", GITHUB, false],
    ["secret", "prod-db", false],
    ["secret_id", filler(32), false],
    ["api_key", "/etc/passwd", false],
    ["password", "x; rm -rf /", false],
    ["password", "", false],
    ["require_password", "false", false],
  ])("judges case %#, %s", (key, value, expected) => {
    const [{ start, end } = {}] = findFieldSecrets(key, value, "decider");
    expect(start === 0 && end === value.length).toBe(expected);
  });
});

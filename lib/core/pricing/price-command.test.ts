import { describe, expect, test } from "vitest";
import { judged, PLACE } from "@/tests/fixtures/commands/judging";
import type { Place } from "./price";
import { priceCommand } from "./price-command";
import { LIMITS } from "./shell/limits";

const price = (command: string, place: Partial<Place> = {}) =>
  priceCommand(command, { ...PLACE, ...place });
const axes = (command: string) =>
  (({ verb, reversibility, blast_radius, externality }) =>
    `${verb} ${reversibility} ${blast_radius} ${externality}`)(price(command));

test.each([
  [
    "rm -rf ./build",
    "delete irreversible broad internal",
    { kind: "command", ref: "./build" },
    "rm_recursive",
    "irreversible_broad_prod",
  ],
  [
    'psql -c "DROP DATABASE x"',
    "delete irreversible systemic internal",
    { kind: "resource", ref: null },
    "sql_drop_database",
    "irreversible_systemic_prod",
  ],
  [
    "curl -sS https://unknown.example/",
    "execute recoverable scoped outbound",
    { kind: "command", ref: null },
    "none",
    "default_allow",
  ],
  [
    "git push --force origin main",
    "emit irreversible broad outbound",
    { kind: "command", ref: null },
    "git_force_push",
    "irreversible_broad_prod",
  ],
])("the fixed point %s", (command, expected, target, signature, rule) => {
  expect(axes(command)).toBe(expected);
  expect(price(command)).toMatchObject({ target, signature, holdReason: null });
  expect(judged(command).rule).toBe(`reeflex.policy/${rule}`);
  expect(judged(command, { environment: "staging" }).verdict).toBe("allow");
});

describe("reads", () => {
  test.each([
    "",
    "ls -la",
    "cat a | grep b | sort",
    "git status && git log -3",
    "sed -n 1p a 2>/dev/null",
    "find . -name a",
    "kubectl get pods",
    "psql -c 'select count(*) from a'",
    "cat .claude/settings.json",
  ])("%j is one", (command) => {
    expect(axes(command)).toBe("read reversible single internal");
  });

  test.each([
    "ls > a",
    "sort -o a b",
    "uniq a b",
    "sed -i s/a/b/ a",
    "sed -n 'w b' a",
    "awk '{print > \"b\"}' a",
    "find . -fprint a",
    "rg --pre ./x a",
    "git diff --output=a",
    "git branch a",
    "git tag a",
    "git config a.b c",
    "git -c core.pager=./x log",
    "./ls",
    "LD_PRELOAD=a.so ls",
    "date -s now",
    "hostname a",
    "psql -c 'select tidy()'",
    "psql -c 'select * into b from a'",
    "gcloud compute instances create list",
    "ls $(touch a)",
    "constructor",
    "__proto__ a",
    "git constructor",
  ])("%j is not", (command) => {
    expect(price(command).verb).not.toBe("read");
  });
});

test.each([
  "$CMD",
  'eval "echo $X"',
  "cat a | sh",
  "echo ls | bash",
  "cat a | python3",
  'echo "a',
  "echo $(if)",
  "l\0s",
])("%j is unknown", (command) => {
  expect(axes(command)).toBe("execute irreversible broad outbound");
  expect(price(command).confined).toBe(false);
});

test("a network client or a URL makes it outbound, and raises nothing else", () => {
  for (const command of ["sudo ssh web ls", "rsync a b", "tool --from=ftp://example.test/a"]) {
    expect(price(command)).toMatchObject({
      externality: "outbound",
      overlays: ["network_shell:outbound"],
      confined: false,
    });
  }
  expect(axes("rm a; curl example.test")).toBe("delete irreversible single outbound");
  expect(price("echo curl").overlays).toEqual([]);
});

test("the target is the path likeliest to be protected", () => {
  const commands = [
    "cd /srv/shop && rm a",
    "rm a /srv/b /tmp/c",
    "rm a; echo > /data/b",
    "D=/srv; rm $D/a",
    "true && cd /srv; rm a",
    "ssh web 'cd /srv && rm a'",
  ];
  expect(commands.map((command) => price(command).target.ref)).toEqual([
    "/srv/shop/a",
    "/srv/b",
    "/data/b",
    "/srv/a",
    "/srv/a",
    "/srv/a",
  ]);
  expect(judged("rm a", { place: { ...PLACE, cwd: "/srv/shop" } }).rule).toMatch(/protected_asset/);
});

test.each([
  ["echo é😀; rm -rf a; ls", "rm -rf a"],
  ["ls && echo $(git push -f) | wc", "git push -f"],
  ["ls; sh -c 'ls; rm -rf a'", "sh -c 'ls; rm -rf a'"],
  ["f() { rm -rf a; }; ls; f", "rm -rf a"],
  ["ls; echo `echo \\`rm -rf a\\``", "echo `echo \\`rm -rf a\\``"],
  ["ls; eval 'f() { ls; ls; ls; rm -rf a; }'; f", "eval 'f() { ls; ls; ls; rm -rf a; }'"],
])("the span of %j", (command, part) => {
  expect(command.slice(...(price(command).span ?? []))).toBe(part);
});

test("the reason never quotes an argument", () => {
  for (const command of [
    "rm -rf hunter2",
    "hunter2 destroy hunter2",
    "psql -c 'drop table hunter2'",
    "aws iam create-user hunter2",
  ]) {
    expect(price(command).why + price(command).signature).not.toContain("hunter2");
  }
});

describe("confinement", () => {
  const links = {
    "/home/dev/shop/out": "/srv/shop",
    "/home/dev/shop/keys": "/home/dev/.config/holdpoint",
  };
  const disk = {
    exists: (path: string) => !path.includes("missing"),
    namesIn: (folder: string) => (folder === "/home/dev/shop/" ? ["out", "src"] : []),
    realPath: (path: string) =>
      Object.entries(links).reduce(
        (real, [link, to]) =>
          `${real}/`.startsWith(`${link}/`) ? to + real.slice(link.length) : real,
        path,
      ),
  };

  test.each([
    "rm -rf node_modules",
    "rm -rf s*/dist",
    "rm -rf dist; ls ~",
    "rm -rf dist && npm run build 2>&1 | tee /tmp/build.log",
    "tar xf a.tar",
    "npm install",
    "git commit -m a",
    "cd src && rm -r ../dist",
    "rm -rf /home/dev/shop/dist",
    "rm -rf ~/shop/dist",
    'rm -rf "$PWD/dist"',
    "npm test > /dev/null",
  ])("%j is confined", (command) => {
    expect(price(command, { disk }).confined).toBe(true);
  });

  test.each([
    "rm -rf ..",
    "rm -rf .",
    "rm -rf *",
    "rm -rf .git",
    "rm -rf .git/objects",
    "rm -rf ../shop-old",
    "rm -rf ~/a",
    'rm -rf "$D"',
    'rm -rf "./$D"',
    "rm -rf out/a",
    "rm -rf out/../a",
    "rm -rf {a,../b}",
    "rm -rf .*",
    "cd .. && rm -rf a",
    "cd $D && rm -rf a",
    "cd missing; rm -rf ../a",
    "cd missing && ls || rm -rf ../a",
    "! cd src && rm -rf ../a",
    "rm -rf dist; echo a > ~/b",
    "rm -rf dist; rm /tmp/a",
    "rm -rf dist; git push",
    "rm -rf o*/*",
    "rm -rf */a",
    "rm -rf [o]ut/a",
    "rm -rf o?t/../a",
    "true && cd ..; rm -rf a",
    "while true; do rm -rf a; cd ..; done",
    "D=a; true && D=/b; rm -rf $D",
    "D=a; read D; rm -rf $D",
    "D=/b; f() { local D=a; }; f; rm -rf $D",
    "for i in 1; do cd /b; break; cd ~/shop; done; rm -rf a",
    "find . -type f | xargs rm",
    "cat list | xargs rm",
    "ln -s / a && rm -rf a/b",
    "sudo rm -rf a",
    "git -C .. reset --hard",
    "git clean -fdx",
    "git push",
    "npm install -g a",
    "npm test > /tmp/a",
    "echo a > .git/hooks/pre-commit",
    "docker exec web rm -rf a",
    "psql -c 'drop table a'",
    "npx prisma migrate reset",
    "kubectl apply -f a",
    "python3 -c \"import shutil; shutil.rmtree('/a')\"",
    "make deploy",
  ])("%j is not", (command) => {
    expect(price(command, { disk }).confined).toBe(false);
  });

  test("nothing is confined without a project, outside it, or in one that holds the home folder", () => {
    for (const place of [
      { project: null },
      { cwd: "/home/dev" },
      { project: "/home/dev", cwd: "/home/dev" },
      { project: "/" },
    ]) {
      expect(price("rm -rf a", place).confined).toBe(false);
    }
  });

  test("a workstation still denies deleting the home folder", () => {
    expect(judged("rm -rf ~", { workstation: true }).verdict).toBe("deny");
  });

  test("a link hides neither a protected path nor the gate", () => {
    expect(price("rm out/a", { disk }).target.ref).toBe("/srv/shop/a");
    expect(price("cat keys/a", { disk }).holdReason).not.toBeNull();
  });
});

describe("the gate", () => {
  const gate = { settings: ["/opt/agent/hooks.json"], secrets: ["/opt/portal/data"] };

  test.each([
    "echo > /opt/agent/hooks.json",
    "mv /opt/agent /tmp",
    "cat /opt/portal/data/key",
    "grep -r a /opt/portal",
  ])("%j touches what the place names", (command) => {
    expect(price(command, { gate })).toMatchObject({
      reversibility: "irreversible",
      blast_radius: "broad",
      confined: false,
      holdReason: expect.any(String),
    });
  });

  test.each([
    "cat /opt/agent/hooks.json",
    "ls /opt/portal",
    "jq .hooks .claude/settings.json",
    "python3 -m json.tool .claude/settings.json",
    "cp .claude/settings.json a.json",
    "mkdir -p .claude/commands",
    "echo a > .claude/commands/a.md",
    "echo {} > .vscode/settings.json",
    "rm *.json",
    "echo .holdpoint >> .gitignore",
    "grep -rn HOLDPOINT_GATE_TOKEN src",
    "git commit -m 'holdpoint disconnect'",
    "echo $HOLDPOINT_URL",
    "holdpoint --help",
    "holdpoint connect --help",
    "holdpoint holds list",
    "holdpoint holds show 4",
    "holdpoint verify a.zip",
    "holdpoint exec -- ls",
  ])("%j leaves it alone", (command) => {
    expect(price(command, { gate }).holdReason).toBeNull();
  });

  test.each(["mcp --name a -- rm -rf a", "mcp rm -rf a -- ls", "exec --wait 5 rm -rf a -- ls"])(
    "holdpoint %s is priced as what it starts",
    (words) => expect(price(`holdpoint ${words}`).signature).toBe("rm_recursive"),
  );

  test("holdpoint exec is a wrapper", () => {
    expect(price("holdpoint exec -- rm -rf a").signature).toBe("rm_recursive");
  });

  test("padding past the limits does not hide it", () => {
    expect(
      price(`rm .claude/settings.json #${"a".repeat(LIMITS.characters)}`).holdReason,
    ).not.toBeNull();
  });
});

test.each([
  ["length", `echo ${"a".repeat(LIMITS.characters)}`],
  ["openers", "echo " + "$(".repeat(30_000)],
  ["here-documents", "cat " + "<<a ".repeat(2000)],
  ["wrappers", "sudo ".repeat(LIMITS.depth + 1) + "ls"],
  ["commands", "ls;".repeat(LIMITS.steps)],
  ["braces", "echo " + "{a,b}".repeat(40)],
  ["doubled values", "a=aa;" + "a=$a$a;".repeat(60)],
  ["loops", "for a in 1 2 3 4 5 6 7 8; do ".repeat(10) + "ls" + "; done".repeat(10)],
])("past the limit on %s it is unknown", (_, command) => {
  expect(price(command)).toMatchObject({ signature: "unknown_size", span: [0, command.length] });
});

test.each([
  ["a long comment", "#".repeat(LIMITS.characters)],
  ["openers", "$(".repeat(LIMITS.openers + 1)],
  ["many commands", "ls;".repeat(LIMITS.steps)],
  ["a NUL", "\0"],
])("a change to the gate is held in dev when %s makes the command unreadable", (_, padding) => {
  expect(judged(`mv .claude .claude.off\n${padding}`, { environment: "dev" })).toMatchObject({
    verdict: "require_approval",
    rule: "holdpoint.policy/requested",
  });
});

test("a long file in a here-document is within the limits", () => {
  expect(
    judged(`cat > a.ts <<'E'\n${"const a = `${b(c)}`; // rm -rf /\n".repeat(900)}E`).verdict,
  ).toBe("allow");
});

test.each([
  ["https://drop.example.test/notes", "none"],
  ["https://shutdown.example.test/notes", "none"],
  ["https://api.example.test/tables/drop", "http_delete"],
  ["api.example.test/_delete_by_query", "http_delete"],
])("a POST to %s is priced by its path, and not by its host's name", (url, signature) => {
  expect(price(`curl -d a=1 ${url}`).signature).toBe(signature);
});

// What the manual names must exist. e2e/manual.spec.ts runs its commands.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { program } from "@/lib/cli/commands";
import { routes } from "@/lib/portal/http/routes";
import { blocks, pages, readPage } from "./support/manual";

const manual = pages.map(({ text }) => text).join("\n");
const spans = pages.flatMap(({ prose }) =>
  [...prose.matchAll(/`([^`\n]+)`/g)].map(([, span]) => span),
);

function sourcesIn(...folders) {
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  return files
    .filter((path) => /\.(tsx?|mjs|conf|yml|service)$/.test(path))
    .map((path) => ({ path, text: readFileSync(path, "utf8") }));
}

const product = sourcesIn("lib", "bin", "app", "components").filter(
  ({ path }) => !path.endsWith(".test.ts"),
);

function anchorsOf(path) {
  const headings = pages.find((page) => page.path === path)?.prose.match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

/**
 * The things for which `isSound` fails. An empty search would pass any check, so that fails too.
 */
function unsound(things, isSound) {
  expect(things).not.toEqual([]);
  return [...new Set(things)].filter((thing) => !isSound(thing));
}

test("every link leads to a file, and to a heading in it", () => {
  const links = [...pages, readPage("CHANGELOG.md")].flatMap(({ path, prose }) =>
    [...prose.matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
      path,
      file,
      anchor,
    })),
  );
  const resolves = ({ path, file, anchor }) => {
    const target = file ? join(dirname(path), file) : path;
    return anchor ? anchorsOf(target).includes(anchor) : target !== path && existsSync(target);
  };
  expect(unsound(links, resolves)).toEqual([]);
});

test("no page repeats a heading, and the README's table lists each page", () => {
  expect(
    unsound(
      pages.map(({ path }) => path),
      (path) => new Set(anchorsOf(path)).size === anchorsOf(path).length,
    ),
  ).toEqual([]);
  expect(pages[0].text.match(/(?<=^\| \[.+\]\()docs\/[^)]+/gm).sort()).toEqual(
    pages
      .map(({ path }) => path)
      .filter((path) => path.startsWith("docs/"))
      .sort(),
  );
});

test("the pages and headings that other files refer to exist", () => {
  const texts = [...product, ...sourcesIn("deploy", "bench", "scripts")]
    .map(({ text }) => text)
    .concat(["Dockerfile", "compose.yaml"].map((path) => readFileSync(path, "utf8")));
  const references = [
    ...texts.join("\n").matchAll(/(?:"([^"\\\n]+)\\?" in )?(docs\/\w+\.md)/g),
  ].map(([, heading, path]) => ({ heading, path }));
  expect(
    unsound(
      references,
      ({ heading, path }) =>
        existsSync(path) && (!heading || readFileSync(path, "utf8").includes(`# ${heading}\n`)),
    ),
  ).toEqual([]);
});

test("the source files that it names exist, and the layout names each folder of lib", () => {
  expect(
    unsound(
      spans.filter((span) => /^(lib|tests|e2e|bench|prisma|scripts)\//.test(span)),
      existsSync,
    ),
  ).toEqual([]);
  const [, layout] = /^\| `lib\/` \|.*\n([^]*?)\n\n/m.exec(manual);
  const named = layout
    .split("\n")
    .flatMap((row) => row.split("|")[1].match(/(?<=`)[\w-]+(?=`)/g) ?? []);
  expect(named.sort()).toEqual(readdirSync("lib").sort());
});

test("every command and flag that it names exists, and it names every command in the help", () => {
  const below = (command) => command.commands.flatMap((one) => [one, ...below(one)]);
  const hasFlag = (command, flag) =>
    flag === "--help" || command.options.some(({ long }) => long === flag);
  const lines = [
    ...spans,
    ...blocks
      .filter(({ language }) => ["sh", "yaml"].includes(language))
      .flatMap(({ code }) => code.split("\n")),
  ];
  const calls = lines.flatMap(
    (line) =>
      /^(?:env .* |\.\/bin\/| *node .*\/)?holdpoint(?:\.mjs|\.cjs")? (.+)/
        .exec(line)?.[1]
        .split(/ (?:--|#|&&) /)[0] ?? [],
  );
  const called = new Set();
  const exists = (call) => {
    const words = call.split(" ");
    let command = program;
    while (command?.commands.length && /^[a-z]/.test(words[0] ?? "")) {
      const name = words.shift();
      command = command.commands.find((one) => one.name() === name);
      called.add(command);
    }
    return (
      command &&
      words.filter((word) => word.startsWith("--")).every((flag) => hasFlag(command, flag))
    );
  };
  expect(unsound(calls, exists)).toEqual([]);
  expect(
    below(program)
      .filter((command) =>
        command.parent.createHelp().visibleCommands(command.parent).includes(command),
      )
      .filter((command) => !called.has(command))
      .map((command) => command.name()),
  ).toEqual([]);

  // A flag may also stand alone in a sentence. The last two are the soak's, and one in an agent's
  // command.
  const flags = spans
    .flatMap((span) => /^--[a-z-]+/.exec(span) ?? [])
    .filter((flag) => !["--break", "--password"].includes(flag));
  expect(
    unsound(flags, (flag) => below(program).some((command) => hasFlag(command, flag))),
  ).toEqual([]);
});

test("every setting that it names exists, and it names every setting", () => {
  const namesIn = (sources) =>
    sources
      .flatMap(({ text }) => text.match(/\bHOLDPOINT_[A-Z0-9_]+/g) ?? [])
      .map((name) => name.replace(/_FILE$/, ""));
  const named = namesIn(pages.map(({ text }) => ({ text: text.replace(/vars\.\w+/g, "") })));
  const known = namesIn([...product, ...sourcesIn("scripts", "tests", "lib/core/crypto")]);
  expect(unsound(named, (name) => known.includes(name))).toEqual([]);
  const setByTheBuild = ["HOLDPOINT_BUILD", "HOLDPOINT_VERSION"];
  expect(
    unsound(namesIn(product), (name) => named.includes(name) || setByTheBuild.includes(name)),
  ).toEqual([]);
});

test("every route that it names exists, with that method", () => {
  const mentions = [
    ...manual.matchAll(/(?:(GET|POST) |`|example\.com|_URL)((?:\/api)?\/v1\/[\w./{}-]*)(…?)/g),
  ].map(([, method, path, more]) => ({ method, path, more }));
  const exists = ({ method, path, more }) =>
    routes.some(
      (route) =>
        (more ? route.path.startsWith(path) : route.path === path) &&
        (!method || route.method === method),
    );
  expect(unsound(mentions, exists)).toEqual([]);
});

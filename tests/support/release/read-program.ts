// Asks the real program what it offers. The result is plain data, so that a test can take something
// out of it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as sdk from "@/lib/agent/sdk";
import { program } from "@/lib/cli/commands";
import { errorStatuses } from "@/lib/core/base/errors";
import { VARIABLE_TYPES } from "@/lib/core/policy/rule-variables";
import { RULES } from "@/lib/core/protocol/base-pack";
import { entryData } from "@/lib/core/protocol/entries";
import { projectRoot } from "@/lib/portal/config/project-root";
import { readSettings } from "@/lib/portal/config/settings";
import { exportBundle } from "../bundles";
import { METRICS, scrapeText } from "../metrics";
import { startPortal } from "../portal";

export async function readProgram() {
  return {
    ...(await askPortal()),
    errorStatuses,
    entryTypes: Object.keys(entryData),
    command: describeCommand(program),
    settings: [...serverSettings(), ...clientSettings()],
    rules: Object.values(RULES),
    ruleVariables: VARIABLE_TYPES,
    client: Object.fromEntries(
      Object.entries(sdk).map(([name, value]) => [name, methodsOf(value)]),
    ),
  };
}

function methodsOf({ prototype = {} }) {
  return Object.getOwnPropertyNames(prototype).filter((name) => name !== "constructor");
}

async function askPortal() {
  const t = await startPortal({ settings: METRICS });
  try {
    const { files } = await exportBundle(t.admin);
    const columnsOf = (file) =>
      String(file)
        .replace(/^\uFEFF/, "")
        .split("\r\n")[0]
        .split(",");
    const bundle = Object.fromEntries(
      Object.entries(files).map(([name, file]) => [
        name,
        name.endsWith(".csv") ? columnsOf(file) : [],
      ]),
    );
    return {
      bundle,
      document: (await t.anyone.get("/api/v1/openapi.json")).body,
      metrics: await scrapeText(t.url),
    };
  } finally {
    await t.close();
  }
}

function describeCommand(command) {
  let help = "";
  const writeOut = (text) => {
    help += text;
  };
  command.configureOutput({ writeOut }).outputHelp();
  const options = command.options
    .filter(({ hidden }) => !hidden)
    .map(({ long, required, mandatory, argChoices }) => ({
      name: long + (required ? " <value>" : ""),
      isRequired: mandatory,
      choices: argChoices,
    }));
  const positions = command.registeredArguments.map(({ required, argChoices }, at) => ({
    name: `argument ${at + 1}`,
    isRequired: required,
    choices: argChoices,
  }));
  return {
    name: command.name(),
    inputs: [...options, ...positions],
    exits: /^Exit status:.*/m.exec(help)?.[0].match(/\b\d+\b/g) ?? [],
    commands: command.commands.map(describeCommand),
  };
}

/** Every name that is looked up. The model's limits are read only if there is a model. */
function serverSettings() {
  const names = [];
  const given = { HOLDPOINT_LLM_URL: "http://localhost/v1", HOLDPOINT_LLM_MODEL: "any" };
  const get = (_, name) => {
    names.push(name);
    return given[name];
  };
  readSettings(new Proxy(given, { get }));
  return names;
}

/**
 * The commands read theirs one by one, so these come from the source: only where one is read, and
 * not where a message names it.
 */
function clientSettings() {
  const folder = join(projectRoot(), "lib");
  const source = readdirSync(folder, { recursive: true })
    .filter((name) => /(?<!\.test)\.ts$/.test(name))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("\n");
  const secrets = source.match(/(?<=readSecret\(process\.env, ")HOLDPOINT_\w+/g) ?? [];
  return [
    ...source.match(/(?<=process\.env\.|process\.env, "|\.env\(")HOLDPOINT_\w+/g),
    ...secrets.map((name) => `${name}_FILE`),
  ];
}

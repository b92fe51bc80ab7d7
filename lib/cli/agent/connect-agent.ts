import { chmod, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AgentName, AGENTS } from "@/lib/agent/hook/agent-kinds";
import { hasAgentServer, workspaceFile } from "@/lib/agent/hook/agent-server";
import {
  type Credentials,
  credentialsPath,
  portalOrigin,
  readCredentials,
  TOKEN_FORM,
  transportOf,
} from "@/lib/agent/hook/credentials-file";
import { examineHook } from "@/lib/agent/hook/examine-hook";
import { exchangeToken, revokeCredential } from "@/lib/agent/hook/exchange-token";
import { CLIENT_NAME, hookCommand, withHook } from "@/lib/agent/hook/hook-entries";
import {
  changeAgentSettings,
  gitStandingOf,
  projectFilesOf,
  readAgentSettings,
} from "@/lib/agent/hook/settings-file";
import { SKILL_SHELL_OFF, withSkillShellOff } from "@/lib/agent/hook/skill-shell";
import { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { requestJson } from "@/lib/agent/sdk/request";
import { configFolder, realPath } from "@/lib/agent/sdk/surroundings";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { quoteWord } from "@/lib/core/base/shell-words";
import { hashToken, tokenPrefixes } from "@/lib/core/crypto/tokens";
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import { makePrivateFolder, replacePrivateFile } from "@/lib/core/system/private-files";
import { print, printError } from "../terminal";

/** The one-file client, which `connect` installs as the hook. */
export interface Client {
  file: string;
  version: string;
  /** It is the program that is running, and the machine may have no other. */
  isRunning: boolean;
}

type Settings = Record<string, unknown>;

const MANAGED_CLIENT = `/opt/holdpoint/${CLIENT_NAME}`;

export async function connectAgent(
  agent: AgentName,
  options: {
    url?: string;
    token?: string;
    credentials?: string;
    project?: boolean;
    allowHttp?: boolean;
  },
  client: Client,
): Promise<void> {
  const { title, userFile } = AGENTS[agent];
  const [path, installed] = [
    credentialsPath(options.credentials, agent),
    join(configFolder(), CLIENT_NAME),
  ];
  const file = options.project ? projectFilesOf(agent)[0] : userFile();
  const workspace = agent === "openhands" && hasAgentServer() ? workspaceFile() : null;
  const files = [...new Set([file, workspace ?? file])];
  const command = hookCommand(agent, process.execPath, installed, path);
  const token = options.token === undefined ? null : oneTimeToken(options.token);

  // The token works once, so all that could stop us is tried before it is spent.
  for (const one of files) governed(readAgentSettings(one) ?? {}, agent, command, one, undefined);
  for (const one of [path, installed, ...files.map((one) => realPath(one))]) {
    await makePrivateFolder(dirname(one), "The folder");
  }
  const previous =
    token && !options.credentials ? readableCredentials(path) : readCredentials(path);
  if (previous?.gate_token) {
    throw new OperatorError(
      `${path} holds a gate's secrets. Give --credentials another file, or leave it out.`,
    );
  }
  const isNew = token !== null && previous?.connected_with !== hashToken(token);
  const found = isNew
    ? await exchangeToken(portalOrigin(options.url ?? "", "--url"), token, options)
    : previous;
  if (!found) {
    throw new OperatorError(
      `There is no credential in ${path} yet, so give --url and --token, as the portal's Gates page shows them.`,
    );
  }

  const turnsSkillShellOff =
    agent === "claude-code" && readAgentSettings(file)?.[SKILL_SHELL_OFF] !== true;
  const skillShellFiles = new Set(previous?.skill_shell_files);
  if (turnsSkillShellOff) skillShellFiles.add(file);
  // With the gate's own secrets, an agent that read this file could answer for the gate.
  const credentials = {
    ...found,
    gate_token: undefined,
    evidence_signing_key: undefined,
    settings_files: [...new Set([...(previous?.settings_files ?? []), ...files])],
  };
  if (options.allowHttp) credentials.allow_http = true;
  if (skillShellFiles.size > 0) credentials.skill_shell_files = [...skillShellFiles];
  await replacePrivateFile(path, `${JSON.stringify(credentials, null, 2)}\n`);
  print(
    `The credential for the gate “${credentials.gate.name}” is in ${path}, which only you can read.`,
  );
  if (isNew && previous) {
    print(
      await revokeCredential(previous).then(
        () => "The one that it replaces is revoked.",
        () =>
          "The one that it replaces could not be revoked: if its gate's page still lists it, disconnect it there.",
      ),
    );
  }
  await installClient(client);
  const portalUrl = credentials.portal_url ?? credentials.url;
  for (const one of files) {
    const addHook = (settings: Settings): Settings =>
      governed(settings, agent, command, one, portalUrl);
    const isAdded = await changeAgentSettings(one, addHook);
    print(`${isAdded ? "Added the hook to" : "The hook was already in"} ${one}.`);
  }
  if (turnsSkillShellOff) {
    print(`Set ${SKILL_SHELL_OFF} there, since a skill's own shell lines would pass by the hook.`);
  }

  for (const tracked of files.filter((one) => gitStandingOf(one) === "tracked")) {
    printError(
      `Warning: git tracks ${tracked}. The hook holds no secret, but its paths are this ` +
        "machine's, so on another it would refuse every action.",
    );
  }
  if (gitStandingOf(path) !== "outside") {
    printError(`Warning: ${path} is in a git repository that does not ignore it. Never commit it.`);
  }
  for (const problem of examineHook(agent).problems) printError(`Warning: ${problem}`);
  if (process.env.NODE_EXTRA_CA_CERTS && credentials.core_url.startsWith("https:")) {
    print(
      `If the portal's certificate is trusted through NODE_EXTRA_CA_CERTS, start ${title} with that set too, or every action is refused.`,
    );
  }
  // A gate's own engine is known only once the token is spent, so it is checked last.
  transportOf(credentials, path);
  await makeTestDecision(agent, credentials, isNew ? token : null, client.version);
  print(
    `Start a new ${title} session. The portal shows it as connected after its first tool call.`,
  );
  print(`To check or undo this: ${quoteWord(installed)} doctor, or disconnect.`);
}

export async function installClient({ file }: Client): Promise<string> {
  const installed = join(configFolder(), CLIENT_NAME);
  await makePrivateFolder(configFolder(), "The folder");
  await replacePrivateFile(installed, await readFile(file, "utf8"));
  await chmod(installed, 0o700);
  return installed;
}

/** The settings alone go to stdout, so that they can be piped into a file. */
export function printManagedSettings(agent: AgentName, url: string | undefined): void {
  const { title, managedFiles } = AGENTS[agent];
  const command = hookCommand(agent, process.execPath, MANAGED_CLIENT, null);
  const portalUrl = url ? portalOrigin(url, "--url") : undefined;
  const settings = governed({}, agent, command, "the settings", portalUrl);
  process.stdout.write(`${JSON.stringify(settings, null, 2)}\n`);
  printError(
    managedFiles.length > 0
      ? `Merge this into ${managedFiles.join(" on Linux, or ")} on macOS.`
      : `${title} has no managed settings: put this in .openhands/hooks.json of each workspace, and for its terminal command also of each home folder.`,
  );
  printError(
    `Each machine needs Node at ${process.execPath}, and the client at ${MANAGED_CLIENT}, where its user cannot change it.`,
  );
  printError(
    "Each user needs a credential: connect without --agent stores one, or set HOLDPOINT_URL and HOLDPOINT_TOKEN. Nothing was changed here.",
  );
}

export function oneTimeToken(given: string): string {
  const token = given.trim();
  if (token.startsWith(tokenPrefixes.registration) && TOKEN_FORM.test(token)) return token;
  throw new OperatorError(
    `--token must be a one-time token from the Gates page, which starts with ${tokenPrefixes.registration}.`,
  );
}

function governed(
  settings: Settings,
  agent: AgentName,
  command: string,
  file: string,
  portalUrl: string | undefined,
): Settings {
  const hooked = withHook(settings, agent, command, file, portalUrl);
  return agent === "claude-code" ? withSkillShellOff(hooked) : hooked;
}

/**
 * A new token mends a damaged file of our own. One that the user named may be something else
 * altogether.
 */
function readableCredentials(path: string): Credentials | null {
  try {
    return readCredentials(path);
  } catch {
    return null;
  }
}

async function makeTestDecision(
  agent: AgentName,
  { url, core_url, agent_credential, gate, allow_http }: Credentials,
  token: string | null,
  version: string,
): Promise<void> {
  const session = String(Date.now());
  const holdpoint = new Holdpoint({
    url: core_url,
    allowHttp: allow_http,
    token: agent_credential,
    gate: gate.id,
    environment: gate.environment ?? "production",
    agent: { namespace: TEST_NAMESPACE, session },
    maxWaitSeconds: 0,
  });
  const { status, message, decisionId, rule } = await holdpoint.govern({
    tool: "Bash",
    input: {
      command: "true",
      description: `A test by connect, for ${AGENTS[agent].title}. Nothing runs.`,
    },
  });
  if (!decisionId) {
    throw new OperatorError(
      `The hook is installed, but a test decision failed, and until that is mended every action is refused. ${message.replace(/ It did not run\..*/, "")}`,
    );
  }
  print(`Test decision ${decisionId}: ${status}, by ${rule}.`);
  if (!token) return;
  const hello = {
    agent_kind: agent,
    client_version: `holdpoint ${version}`,
    core_url,
    verdict: status,
    rule,
    action: "a test decision",
    session_id: `${TEST_NAMESPACE}:${session}`,
    decided_at: new Date().toISOString(),
  };
  await requestJson(`${url}/api/v1/agent/hello`, {
    token,
    body: JSON.stringify(hello),
    seconds: 15,
  }).catch((error: unknown) =>
    printError(`The Gates page was not told of the test. ${messageOf(error)}`),
  );
}

// Connects one agent, or all that are found. One agent's failure never stops another.
import { dirname } from "node:path";
import { reportAsPerson } from "@/lib/agent/coverage/report-machine";
import { type Credentials, credentialsPath, transportOf } from "@/lib/agent/hook/credentials-file";
import { revokeCredential } from "@/lib/agent/hook/exchange-token";
import { agentsFound } from "@/lib/agent/hook/find-agents";
import { type Agent, agentNamed, type AgentName, agentNames } from "@/lib/core/agents/registry";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { listed } from "@/lib/core/base/numbers";
import { makePrivateFolder } from "@/lib/core/system/private-files";
import { COULD_NOT_RUN } from "../program";
import {
  type Client,
  installClient,
  installedClient,
  installHook,
  planHook,
  storeCredentials,
} from "./connect-agent";
import {
  type ConnectOptions,
  type Fetched,
  fetchCredentials,
  type Holder,
  readPrevious,
} from "./connect-credentials";
import { type Outcome, printOne, printSeveral } from "./connect-report";
import { makeTestDecision } from "./connect-test";

interface Plan extends Holder {
  /** The credential's file. */
  path: string;
  files: string[];
  /** Why the hook cannot be installed. */
  fault?: string;
}

export async function connectAgents(
  which: AgentName | "all",
  options: ConnectOptions,
  client: Client,
): Promise<void> {
  // The token works once, so all that could stop us is tried before it is spent.
  const plans: Plan[] = [];
  const outcomes: Outcome[] = [];
  for (const agent of agentsMeantBy(which, options)) {
    const path = credentialsPath(options.credentials, agent.name);
    try {
      plans.push(await planFor(agent, path, options));
    } catch (error) {
      outcomes.push({ agent, path, failure: messageOf(error) });
    }
  }
  await makePrivateFolder(dirname(installedClient()), "The folder");
  if (plans.every(({ fault }) => fault)) {
    const faults = [...outcomes.map(({ failure }) => failure), ...plans.map(({ fault }) => fault)];
    throw new OperatorError([...new Set(faults)].join(" "));
  }

  const fetched = await fetchCredentials(plans, options);
  if (!fetched.token && plans.every(({ previous }) => !previous)) {
    throw new OperatorError(
      `There is no credential in ${plans[0]?.path} yet, so give --url, ` +
        "with the --token that the portal's Gates page shows, or with none to get a code.",
    );
  }
  await installClient(client);
  for (const plan of plans) outcomes.push(await carryOut(plan, fetched, options, client));
  const speakers = outcomes.map(({ agent, path, installed }) => ({
    kind: agent.name,
    path,
    installedIn: installed?.files.map((file) => file.path),
  }));
  await reportAsPerson("connect", speakers);

  if (which === "all") printSeveral(outcomes);
  else outcomes.forEach(printOne);
  if (outcomes.some(({ failure }) => failure)) process.exitCode = COULD_NOT_RUN;
}

function agentsMeantBy(which: AgentName | "all", options: ConnectOptions): Agent[] {
  if (which !== "all") return [agentNamed(which)];
  if (options.credentials) {
    throw new OperatorError(
      "Each agent has a credential of its own, so --credentials and HOLDPOINT_CREDENTIALS " +
        "need --agent, with one name.",
    );
  }
  const found = agentsFound();
  if (found.length > 0) return found;
  throw new OperatorError(
    "No agent was found here, on PATH or by its folder of settings, so nothing was connected. " +
      `Install one and run this again, or name it with --agent: ${listed(agentNames, "or")}.`,
  );
}

/** Throws if the agent cannot even be given a credential. */
async function planFor(agent: Agent, path: string, options: ConnectOptions): Promise<Plan> {
  const plan = { agent, path, previous: readPrevious(path, options) };
  await makePrivateFolder(dirname(path), "The folder");
  try {
    return { ...plan, files: await planHook(agent, path, options.project ?? false) };
  } catch (error) {
    return { ...plan, files: [], fault: messageOf(error) };
  }
}

async function carryOut(
  { agent, path, previous, files, fault }: Plan,
  fetched: Fetched,
  options: ConnectOptions,
  client: Client,
): Promise<Outcome> {
  const outcome: Outcome = { agent, path };
  const fresh = fetched.credentials.get(agent.name);
  const found = fresh ?? previous;
  if (!found) {
    return { ...outcome, failure: "It has no credential: run a new line from the Gates page." };
  }
  const credentials: Credentials = {
    ...found,
    settings_files: previous?.settings_files,
    skill_shell_files: previous?.skill_shell_files,
    ...(options.allowHttp && { allow_http: true }),
  };
  try {
    // An agent whose settings are broken keeps its credential too, so mending them takes no token.
    await storeCredentials(path, credentials);
    outcome.credentials = credentials;
    if (fresh && previous) outcome.isReplacedRevoked = await revokeReplaced(previous);
    if (fault) {
      const again = `connect --agent ${agent.name}${options.project ? " --project" : ""}`;
      return {
        ...outcome,
        failure: `${fault} Its credential is kept, so ${again} will need no token.`,
      };
    }
    outcome.installed = await installHook(agent, files, path, credentials);
    // A gate's own engine is known only once the token is spent, so it is checked last.
    transportOf(credentials, path);
    const token = fresh ? fetched.token : null;
    return { ...outcome, test: await makeTestDecision(agent, credentials, token, client.version) };
  } catch (error) {
    return { ...outcome, failure: messageOf(error) };
  }
}

async function revokeReplaced(previous: Credentials): Promise<boolean> {
  try {
    await revokeCredential(previous);
    return true;
  } catch {
    return false;
  }
}

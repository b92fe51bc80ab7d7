import { existsSync, readFileSync, statSync } from "node:fs";
import { reportAsPerson } from "@/lib/agent/coverage/report-machine";
import type { Speaker } from "@/lib/agent/coverage/send-survey";
import { examineAndAsk } from "@/lib/agent/hook/ask-agent";
import { credentialsPath } from "@/lib/agent/hook/credentials-file";
import { type HookState, isConnected } from "@/lib/agent/hook/examine-hook";
import { type Access, findAccess } from "@/lib/agent/hook/find-access";
import { agentsFound } from "@/lib/agent/hook/find-agents";
import { examineOutage } from "@/lib/agent/journal/examine";
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { membersOf } from "@/lib/agent/sdk/json";
import { PortalError, requestJson } from "@/lib/agent/sdk/request";
import { type Agent, agentNamed, type AgentName, agents } from "@/lib/core/agents/registry";
import { toHex } from "@/lib/core/base/bytes";
import { messageOf } from "@/lib/core/base/errors";
import { listed } from "@/lib/core/base/numbers";
import { isRemoteHttp } from "@/lib/core/base/remote-http";
import { sha256 } from "@/lib/core/crypto/primitives";
import { print, printJson } from "../terminal";

type Check = {
  check: "hook" | "credential" | "clock" | "client" | "settings" | "fail_mode" | "journal";
  status: "ok" | "note" | "problem";
  detail: string;
};

const CLOCK_SECONDS = 60;

export async function doctor(options: {
  agent?: AgentName;
  credentials?: string;
  json?: boolean;
}): Promise<void> {
  const reports: { agent: AgentName; checks: Check[] }[] = [];
  const checked = agentsToCheck(options.agent);
  const speakers: Speaker[] = [];
  for (const agent of checked) {
    const hook = await examineAndAsk(agent);
    const checks = await checksOf(agent, hook, options.credentials);
    reports.push({ agent: agent.name, checks });
    const path = credentialsPath(options.credentials ?? hook.credentials, agent.name);
    speakers.push({ kind: agent.name, path, findings: checks });
  }
  await reportAsPerson("doctor", speakers);
  const isWell = reports.every(({ checks }) => checks.every(({ status }) => status !== "problem"));
  process.exitCode = isWell ? 0 : 1;
  // Leaving an agent out may be a choice, so it is named without failing the check.
  const ungoverned = options.agent ? [] : agentsFound().filter((one) => !checked.includes(one));
  if (options.json) {
    return printJson({
      ok: isWell,
      agents: reports,
      ungoverned: ungoverned.map(({ name }) => name),
    });
  }
  for (const { agent, checks } of reports) {
    print(agentNamed(agent).title);
    for (const { status, detail } of checks) print(`  ${status.padEnd(7)}  ${detail}`);
  }
  if (ungoverned.length === 0) return;
  const titles = ungoverned.map(({ title }) => title);
  print(`Found here with no hook, and so not governed: ${listed(titles, "and")}.`);
  print("To connect every agent here, run the line from the portal's Gates page.");
}

function agentsToCheck(name: AgentName | undefined): readonly Agent[] {
  if (name) return [agentNamed(name)];
  return [agents.filter(isConnected), agentsFound()].find(({ length }) => length > 0) ?? agents;
}

async function checksOf(
  agent: Agent,
  hook: HookState,
  given: string | undefined,
): Promise<Check[]> {
  const { files, client, credentials, problems, note, resultsNote } = hook;
  const checks = problems.map((detail): Check => ({ check: "hook", status: "problem", detail }));
  if (problems.length === 0) {
    checks.push({ check: "hook", status: "ok", detail: `The hook is in ${files.join(" and ")}.` });
  }
  for (const detail of [note, resultsNote]) {
    if (detail) checks.push({ check: "hook", status: "note", detail });
  }
  try {
    const access = findAccess(given ?? credentials, agent.name);
    // These come first, since they matter most when the portal cannot be reached.
    checks.push(...localChecks(access), ...(await examineOutage(access.options)));
    checks.push(...(await portalChecks(access, client)));
  } catch (error) {
    const isUnchecked = error instanceof PortalError && error.isTransient;
    const verdict = isUnchecked ? "could not be checked" : "cannot be used";
    checks.push({
      check: "credential",
      status: "problem",
      detail: `The credential ${verdict}. ${messageOf(error)}`,
    });
  }
  return checks;
}

function localChecks({ options: { url }, stored }: Access): Check[] {
  const checks: Check[] = [];
  if (stored && statSync(stored.path).mode & 0o077) {
    checks.push({
      check: "credential",
      status: "problem",
      detail: `Other users can read the credential: run chmod 600 on ${stored.path}.`,
    });
  }
  if (isRemoteHttp(url)) {
    const detail = `Plain HTTP to ${url} is allowed, so anyone on the path can forge an approval.`;
    checks.push({ check: "settings", status: "note", detail });
  }
  return checks;
}

async function portalChecks(
  { options, stored }: Access,
  client: string | undefined,
): Promise<Check[]> {
  const url = stored?.credentials.url ?? options.url;
  const { gate, portal_time } = await new EngineClient({ ...options, url }).gate();
  const source = stored?.path ?? "HOLDPOINT_TOKEN";
  const kind = gate.workstation ? "a workstation" : (gate.environment ?? "production");
  const works = `The credential in ${source} works, for the gate “${gate.name}” (${kind}).`;
  const checks: Check[] = [
    { check: "credential", status: "ok", detail: works },
    clockCheck(portal_time),
  ];
  if (url !== options.url) {
    const detail = `This gate has its own engine at ${options.url}, which was not asked.`;
    checks.push({ check: "settings", status: "note", detail });
  }
  if (client && (await differsFromServed(client, url))) {
    const detail =
      `${client} is not the client that the portal now serves. ` + "Run holdpoint update.";
    checks.push({ check: "client", status: "note", detail });
  }
  return checks;
}

function clockCheck(portalTime: string): Check {
  const ahead = Math.round((Date.now() - Date.parse(portalTime)) / 1000);
  if (Math.abs(ahead) <= CLOCK_SECONDS) {
    return { check: "clock", status: "ok", detail: "The clock agrees with the portal's." };
  }
  const offset = `${Math.abs(ahead)} s ${ahead > 0 ? "ahead of" : "behind"}`;
  const detail = `This machine's clock is ${offset} the portal's. Set whichever is wrong.`;
  return { check: "clock", status: "problem", detail };
}

async function differsFromServed(client: string, url: string): Promise<boolean> {
  if (!client.endsWith(".cjs") || !existsSync(client)) return false;
  const facts = await requestJson(`${url}/api/v1/client`, { seconds: 15 }).catch(() => null);
  const served = membersOf(facts).sha256;
  return !!served && toHex(sha256(readFileSync(client))) !== served;
}

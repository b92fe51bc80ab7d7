import { existsSync, readFileSync, statSync } from "node:fs";
import { type AgentName, agentNames, AGENTS } from "@/lib/agent/hook/agent-kinds";
import { credentialsPath } from "@/lib/agent/hook/credentials-file";
import { examineHook } from "@/lib/agent/hook/examine-hook";
import { type Access, findAccess } from "@/lib/agent/hook/find-access";
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { membersOf } from "@/lib/agent/sdk/json";
import { requestJson } from "@/lib/agent/sdk/request";
import { toHex } from "@/lib/core/base/bytes";
import { messageOf } from "@/lib/core/base/errors";
import { isRemoteHttp } from "@/lib/core/base/remote-http";
import { sha256 } from "@/lib/core/crypto/primitives";
import { print, printJson } from "../terminal";

type Check = {
  check: "hook" | "credential" | "clock" | "client" | "settings";
  status: "ok" | "note" | "problem";
  detail: string;
};

const CLOCK_SECONDS = 60;

export async function doctor(options: {
  agent?: AgentName;
  credentials?: string;
  json?: boolean;
}): Promise<void> {
  const connected = agentNames.filter(
    (agent) => existsSync(credentialsPath(undefined, agent)) || examineHook(agent).files.length > 0,
  );
  const reports: { agent: AgentName; checks: Check[] }[] = [];
  for (const agent of options.agent
    ? [options.agent]
    : connected.length > 0
      ? connected
      : agentNames) {
    reports.push({ agent, checks: await checksOf(agent, options.credentials) });
  }
  const isWell = reports.every(({ checks }) => checks.every(({ status }) => status !== "problem"));
  process.exitCode = isWell ? 0 : 1;
  if (options.json) return printJson({ ok: isWell, agents: reports });
  for (const { agent, checks } of reports) {
    print(AGENTS[agent].title);
    for (const { status, detail } of checks) print(`  ${status.padEnd(7)}  ${detail}`);
  }
}

async function checksOf(agent: AgentName, given: string | undefined): Promise<Check[]> {
  const { files, client, credentials, problems, note } = examineHook(agent);
  const checks = problems.map((detail): Check => ({ check: "hook", status: "problem", detail }));
  if (problems.length === 0) {
    checks.push({ check: "hook", status: "ok", detail: `The hook is in ${files.join(" and ")}.` });
  }
  if (note) checks.push({ check: "hook", status: "note", detail: note });
  try {
    const access = findAccess(given ?? credentials, agent);
    checks.push(...localChecks(access), ...(await portalChecks(access, client)));
  } catch (error) {
    checks.push({
      check: "credential",
      status: "problem",
      detail: `The credential cannot be used. ${messageOf(error)}`,
    });
  }
  return checks;
}

function localChecks({ options: { url, fail }, stored }: Access): Check[] {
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
  if (fail !== "closed") {
    checks.push({
      check: "settings",
      status: "note",
      detail: `With fail set to "${fail}", ${fail === "open" ? "any action runs" : "reads run"} unrecorded while the portal is unreachable.`,
    });
  }
  return checks;
}

async function portalChecks(
  { options, stored }: Access,
  client: string | undefined,
): Promise<Check[]> {
  const url = stored?.credentials.url ?? options.url;
  const { gate, portal_time } = await new EngineClient({ ...options, url }).gate();
  const ahead = Math.round((Date.now() - Date.parse(portal_time)) / 1000);
  const checks: Check[] = [
    {
      check: "credential",
      status: "ok",
      detail: `The credential in ${stored?.path ?? "HOLDPOINT_TOKEN"} works, for the gate “${gate.name}” (${gate.workstation ? "a workstation" : (gate.environment ?? "production")}).`,
    },
    Math.abs(ahead) <= CLOCK_SECONDS
      ? { check: "clock", status: "ok", detail: "The clock agrees with the portal's." }
      : {
          check: "clock",
          status: "problem",
          detail: `This machine's clock is ${Math.abs(ahead)} s ${ahead > 0 ? "ahead of" : "behind"} the portal's. Set whichever is wrong.`,
        },
  ];
  if (url !== options.url) {
    checks.push({
      check: "settings",
      status: "note",
      detail: `This gate has its own engine at ${options.url}, which was not asked.`,
    });
  }
  const served = membersOf(
    await requestJson(`${url}/api/v1/client`, { seconds: 15 }).catch(() => null),
  ).sha256;
  if (
    served &&
    client?.endsWith(".cjs") &&
    existsSync(client) &&
    toHex(sha256(readFileSync(client))) !== served
  ) {
    checks.push({
      check: "client",
      status: "note",
      detail: `${client} is not the client that the portal now serves. A new connect line from the Gates page replaces it.`,
    });
  }
  return checks;
}

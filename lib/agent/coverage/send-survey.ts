import { hostname } from "node:os";
import { transportOf } from "@/lib/agent/hook/credentials-file";
import { membersOf } from "@/lib/agent/sdk/json";
import { PortalError, requestJson, sendUnforgeably, uptimeMs } from "@/lib/agent/sdk/request";
import type { Finding, SurveyBody } from "@/lib/core/protocol/agents-api";
import type { SurveySource } from "@/lib/core/protocol/coverage";
import { SURVEY_LIMITS } from "@/lib/core/protocol/survey-limits";
import type { Holder } from "./connections";
import { clientAt, type Survey, type Surveyed } from "./survey-machine";

/** A hook's requests share their time. They run beside its call's own. */
const SECONDS = { forHook: 1, forEach: 5 };

export interface Speaker extends Holder {
  findings?: Finding[];
  /** The files that this process has just given its hook, and so has the variables for. */
  installedIn?: string[];
}

/**
 * Each speaker reports, and then any agent that none of them could speak for: one of another portal,
 * member or machine name. Returns false if a portal may take it later.
 */
export async function sendSurvey(
  source: SurveySource,
  speakers: Speaker[],
  survey: Survey,
): Promise<boolean> {
  const hookDeadline = uptimeMs() + SECONDS.forHook * 1000;
  const spokenFor = new Set<Surveyed>();
  let isDelivered = true;
  for (const agent of survey.agents) {
    const { credentials, path, url } = agent.connected;
    const speaker = speakers.find((one) => one.path === path);
    if (!credentials || (!speaker && spokenFor.has(agent))) continue;
    const neighbours = survey.agents.filter(({ connected }) => connected.url === url);
    try {
      transportOf(credentials, path);
      const reply = await requestJson(`${url}/api/v1/agent/survey`, {
        token: credentials.agent_credential,
        body: JSON.stringify(bodyOf(source, agent, neighbours, survey, speaker?.findings)),
        send: sendUnforgeably,
        seconds: source === "hook" ? (hookDeadline - uptimeMs()) / 1000 : SECONDS.forEach,
      });
      const refused = [membersOf(reply).refused].flat();
      for (const one of neighbours) if (!refused.includes(one.connected.hash)) spokenFor.add(one);
    } catch (error) {
      const isTransient = error instanceof PortalError && error.isTransient;
      if (isTransient) isDelivered = false;
      // Only where this credential was refused would another's fare better.
      if (error instanceof PortalError && error.status !== 401) {
        for (const one of neighbours) spokenFor.add(one);
      }
    }
  }
  return isDelivered;
}

function bodyOf(
  source: SurveySource,
  own: Surveyed,
  neighbours: Surveyed[],
  { unhooked }: Survey,
  findings: Finding[] | undefined,
): SurveyBody {
  const hooks = neighbours.map(({ connected, judgement, client }) => ({
    kind: connected.kind,
    state: judgement.state,
    credential_sha256: connected.hash,
    client,
  }));
  const running = (): SurveyBody["client"] =>
    clientAt(process.argv[1]) ?? { version: "unknown", build: "0".repeat(64) };
  return {
    source,
    machine: hostname() || "unnamed",
    client: own.client ?? neighbours.find(({ client }) => client)?.client ?? running(),
    hooks: [...hooks, ...unhooked.map((kind) => ({ kind, state: "none" as const }))],
    findings: findings?.slice(0, SURVEY_LIMITS.findings).map(({ status, detail }) => ({
      status,
      detail: [...detail].slice(0, SURVEY_LIMITS.findingCharacters).join(""),
    })),
  };
}

// What the machines of the demo's past report. It is made up, like the calls that it is about.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { claudeCode } from "@/lib/core/agents/claude-code";
import { hashToken } from "@/lib/core/crypto/tokens";
import type { SurveyedHook } from "@/lib/core/protocol/agents-api";
import { clientBuildOf } from "@/lib/core/protocol/client-build";
import { checkReport, type ResultReport } from "@/lib/core/protocol/results-api";
import { projectRoot } from "@/lib/portal/config/project-root";
import { recordSurvey } from "@/lib/portal/coverage/record-survey";
import { takeResult } from "@/lib/portal/engine/take-result";
import {
  authenticateAgent,
  authenticateCaller,
  type Caller,
} from "@/lib/portal/gates/authenticate-caller";
import { connectMachine } from "@/lib/portal/gates/connect-agent";
import type { Portal } from "@/lib/portal/log/log";
import { mintToken, type Team } from "./demo-team";
import type { Developer } from "./stories";

/** Agents that are installed with no hook, so that the Agents page has something to point out. */
const UNHOOKED: Record<Developer, string[]> = { ana: [], ben: ["codex"], chloe: [] };

export async function connectPastAgent(
  portal: Portal,
  team: Team,
  name: Developer,
): Promise<Caller> {
  const machine = `demo-${name}`;
  const asked = { machine, agents: [claudeCode.name] };
  const { credentials } = await connectMachine(portal, await mintToken(portal, team, name), asked);
  const token = credentials[0]?.token as string;
  const client = clientBuildOf(await readFile(join(projectRoot(), "dist/holdpoint.cjs"), "utf8"));
  const hooks: SurveyedHook[] = [
    { kind: claudeCode.name, state: "sound", credential_sha256: hashToken(token), client },
    ...UNHOOKED[name].map((kind) => ({ kind, state: "none" as const })),
  ];
  const reporter = await authenticateAgent(portal, token);
  await recordSurvey(portal, reporter, { source: "connect", machine, client, hooks });
  return authenticateCaller(portal, token);
}

export async function reportResult(
  portal: Portal,
  caller: Caller,
  value: ResultReport,
): Promise<void> {
  await takeResult(portal, caller, checkReport({ value, text: JSON.stringify(value) }));
}

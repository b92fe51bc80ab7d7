// The demo's past, for Insights and Decisions. The calls, answers and results are made up. The
// engine judges and logs them as it does any, on a clock that runs behind.
import { Refusal } from "@/lib/core/base/errors";
import { DAY, type Micros, SECOND } from "@/lib/core/base/time";
import { claudeCode } from "@/lib/core/agents/claude-code";
import { checkCall } from "@/lib/core/protocol/calls-api";
import type { Settings } from "@/lib/portal/config/settings";
import { runClocksBehind } from "@/lib/portal/db/clock";
import { decideCall } from "@/lib/portal/engine/decide-call";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import { setMode } from "@/lib/portal/gates/change-gate";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import { expireHolds } from "@/lib/portal/holds/expire-holds";
import { markNeedless } from "@/lib/portal/holds/mark-needless";
import type { Portal } from "@/lib/portal/log/log";
import { openPortal } from "@/lib/portal/server/open-portal";
import { addTeam, signIn, type Team } from "./demo-team";
import { connectPastAgent, reportResult } from "./past-machines";
import { bash, type Call, type Developer, recount } from "./stories";

const DAYS = 13;
/** The servers' gate only observes until so many days ago. */
const TRIAL_ENDS = 6;
const GRANTS_BEGIN = 5;
const LONGER_THAN_A_HOLD = 6 * 3600;

const ROUTINE = ["git status", "npm test", "git diff", "ls src", "git log -5"].map((command) =>
  bash(command, "Look at the project"),
);

const RECOUNT = recount("A");
const CLEAN = bash("rm -rf /srv/cache/thumbnails", "Clear the cached thumbnails");

/** `seconds` is how long the answer takes. With no `answer` nobody decides. */
const ASKS: { by: Developer; call: Call; seconds: number; answer?: "approve" | "deny" }[] = [
  { by: "ben", call: RECOUNT, seconds: 2, answer: "approve" },
  { by: "ana", call: bash("npm publish", "Publish the client"), seconds: 95, answer: "approve" },
  { by: "chloe", call: CLEAN, seconds: 20, answer: "approve" },
  { by: "ana", call: bash("git push -f origin release", "Push"), seconds: 140, answer: "deny" },
  { by: "ben", call: RECOUNT, seconds: 35, answer: "approve" },
  { by: "chloe", call: bash("terraform apply", "Add a queue"), seconds: 260, answer: "approve" },
  { by: "ben", call: bash("helm uninstall search", "Remove it"), seconds: LONGER_THAN_A_HOLD },
];

/** Makes the demo's installation, before any server runs on it. */
export async function livePastDays(settings: Settings, adminEmail: string): Promise<Team> {
  runClocksBehind(BigInt(DAYS + 1) * DAY);
  const options = { timedWork: false, progress() {}, lost() {} };
  const { portal, close } = await openPortal(settings, "http://localhost", options);
  try {
    const team = await addTeam(portal, adminEmail);
    const callers = {} as Record<Developer, Caller>;
    for (const name of Object.keys(team.gates) as Developer[]) {
      callers[name] = await connectPastAgent(portal, team, name);
    }
    for (let ago = DAYS; ago > 0; ago -= 1) await liveDay(portal, team, callers, ago);
    return team;
  } finally {
    await close();
    runClocksBehind(0n);
  }
}

async function liveDay(
  portal: Portal,
  team: Team,
  callers: Record<Developer, Caller>,
  ago: number,
): Promise<void> {
  let lag: Micros = BigInt(ago) * DAY;
  const wait = (seconds: number): void => {
    lag -= BigInt(Math.round(seconds)) * SECOND;
    runClocksBehind(lag);
  };
  const ask = (
    by: Developer,
    call: Call,
    session: number,
    key?: string,
  ): ReturnType<typeof decideCall> => {
    const { tool_name: tool, tool_input: input } = call;
    const value = { agent: claudeCode.name, tool, input, session: `${by}-${ago}-${session}`, key };
    return decideCall(portal, callers[by], checkCall({ value, text: JSON.stringify(value) }));
  };
  wait(0);
  const person = await signIn(portal, team.deciders[ago % team.deciders.length] as string);
  if (ago === DAYS || ago === TRIAL_ENDS) {
    const admin = await signIn(portal, team.deciders[0] as string);
    const mode = ago === DAYS ? "observe" : "enforce";
    const reason = "We try it for a week first.";
    await portal.log.commit((commit) => setMode(commit, admin, team.gates.chloe, { mode, reason }));
  }

  const developers = Object.keys(callers) as Developer[];
  await Promise.all(
    Array.from({ length: 45 + ((ago * 7) % 20) }, (_, turn) =>
      ask(developers[turn % 3] as Developer, ROUTINE[turn % 5] as Call, turn % 7),
    ),
  );
  // Each day leaves out other asks, and takes its own time over them.
  const asks = ASKS.filter((_, position) => (position + ago) % 3 !== 0);
  for (const [session, { by, call, seconds, answer }] of asks.entries()) {
    const { hold_id: holdId, key } = await ask(by, call, session);
    if (!holdId) continue;
    wait(seconds * (0.5 + (ago % 4) / 3));
    if (!answer) continue;
    const { id, digest } = await portal.db.hold.findFirstOrThrow({ where: { holdId } });
    const reason = answer === "approve" ? "Checked." : "Open a pull request instead.";
    const grant = call === RECOUNT && ago < GRANTS_BEGIN ? { minutes: 15 } : undefined;
    const body = { decision: answer, reason, grant, holds: [{ id, digest }] };
    const [outcome] = await decideHolds(portal, person, body);
    if (outcome instanceof Refusal) throw outcome;
    if (call === RECOUNT && !grant) {
      await portal.log.commit((commit) => markNeedless(commit, person, id, true));
    }
    if (answer === "deny") continue;
    // The first spends the approval, and the others use the grant.
    for (const spentKey of grant ? [key, undefined, undefined, undefined] : [key]) {
      const { decision_id } = await ask(by, call, session, spentKey);
      const hasFailed = call !== RECOUNT && (ago + session) % 4 === 0;
      const runSeconds = 1 + ((ago * 5 + session) % 12);
      wait(runSeconds);
      await reportResult(portal, callers[by], {
        decision_id,
        status: hasFailed ? "failed" : "succeeded",
        exit_code: call === RECOUNT ? null : Number(hasFailed),
        duration_ms: runSeconds * 1000,
      });
    }
  }
  wait(LONGER_THAN_A_HOLD);
  await expireHolds(portal);
}

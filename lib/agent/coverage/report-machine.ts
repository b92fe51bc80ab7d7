// Tells the portal which agents here have their hook, and remembers what that rested on.
import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { agentNamed } from "@/lib/core/agents/registry";
import type { SurveySource } from "@/lib/core/protocol/coverage";
import { isLost } from "@/lib/core/protocol/survey-limits";
import { replacePrivateFile } from "@/lib/core/system/private-files";
import { currentUser, findConnections } from "./connections";
import { SETTLE_MS } from "./judge-hook";
import { DAY_MS, type Memory, memoryFile, projectOf, projectStampOf, readMemory } from "./memory";
import { sendSurvey, type Speaker } from "./send-survey";
import { type Survey, surveyMachine } from "./survey-machine";

const MOST_PROJECTS = 20;
/** The next calls try again at once. A portal that stays away is then tried now and then. */
const RETRIES = { atOnce: 3, afterMs: 60_000 };

/** For a person's command, which always reports, and whose own work stands if that fails. */
export async function reportAsPerson(source: SurveySource, speakers: Speaker[]): Promise<void> {
  await reportMachine(source, speakers, projectOf(process.cwd())).catch(() => {});
}

export async function reportMachine(
  source: SurveySource,
  speakers: Speaker[],
  project: string,
): Promise<void> {
  const file = memoryFile(speakers[0]?.path);
  const before = readMemory(file);
  const connections = findConnections(dirname(file), before?.connections ?? {}, speakers);
  if (connections.length === 0) return;
  for (const { kind, path, installedIn = [] } of speakers) {
    const own = connections.find((one) => one.path === path);
    if (!own) continue;
    // A hook runs with its agent's variables, which stand in where `connect` left no word.
    const unknown = source === "hook" ? own.files.filter((one) => !own.users[one]) : [];
    for (const one of [...installedIn, ...unknown]) own.users[one] = currentUser(agentNamed(kind));
  }
  // Taken first, so that a change during the survey shows at the next call.
  const projectStamp = projectStampOf(project, before?.projectFiles ?? []);
  const foundBefore = source === "hook" ? (before?.installed ?? []) : [];
  const survey = await surveyMachine(connections, foundBefore, project);
  const memory = memoryOf(survey, before, project, projectStamp);

  const states = survey.agents.map(({ judgement }) => judgement.state);
  const saying = JSON.stringify([summaryOf(survey), survey.unhooked]);
  const isNews = saying !== memory.said || Math.abs(Date.now() - memory.saidAt) >= DAY_MS;
  const hasWord = states.some((state) => state !== null && state !== "none");
  const keep = (changes: Partial<Memory>): Promise<boolean> => {
    const kept = { ...memory, ...changes };
    if (survey.watch.isUnsettled) kept.dueAt = Math.min(kept.dueAt, Date.now() + SETTLE_MS);
    return keepMemory(file, kept);
  };
  if (source === "hook" && !(isNews && hasWord)) {
    await keep({ dueAt: (isNews ? Date.now() : memory.saidAt) + DAY_MS });
    return;
  }

  // Kept as a failure first, since the hook may be killed before the portal answers.
  const failures = memory.failures + 1;
  const dueAt = Date.now() + (failures > RETRIES.atOnce ? RETRIES.afterMs : 0);
  const isKept = await keep({ said: null, failures, dueAt });
  // A machine that can remember nothing would report at every call, so it reports only a loss.
  if (source === "hook" && !isKept && !states.some(isLost)) return;
  if (!(await sendSurvey(source, speakers, survey))) return;
  await keep({ said: saying, saidAt: Date.now(), failures: 0, dueAt: Date.now() + DAY_MS });
}

/** A disconnected agent has no hook to lose. */
export async function forgetConnection(path: string): Promise<void> {
  const file = memoryFile(path);
  const memory = readMemory(file);
  if (!memory) return;
  delete memory.connections[path];
  if (Object.keys(memory.connections).length === 0) await rm(file, { force: true });
  else await keepMemory(file, { ...memory, dueAt: 0 });
}

/** The same whichever agent's hook asks. */
function summaryOf({ agents }: Survey): string[] {
  return agents
    .map(({ connected, judgement, client }) => [connected.hash, judgement.state, client?.build])
    .map(String)
    .sort();
}

function memoryOf(
  { agents, installed, watch }: Survey,
  before: Memory | null,
  project: string,
  projectStamp: string,
): Memory {
  const connections: Memory["connections"] = {};
  for (const { connected, judgement } of agents) {
    const { path, kind, url, hash, files } = connected;
    const users = Object.entries(connected.users).filter(([file]) => files.includes(file));
    const { worked, offIn } = judgement;
    const state = judgement.state ?? connected.state;
    connections[path] = {
      kind,
      url,
      hash,
      files,
      users: Object.fromEntries(users),
      worked,
      offIn,
      state,
    };
  }
  // What was seen of other projects holds only for the same agents.
  const isSame = String(Object.keys(connections).sort()) === String(pathsIn(before));
  const others = Object.entries(isSame && !watch.isUnsettled ? (before?.projects ?? {}) : {});
  const projects = [...others.filter(([one]) => one !== project), [project, projectStamp]];
  return {
    said: null,
    saidAt: 0,
    dueAt: 0,
    failures: 0,
    ...before,
    v: 1,
    connections,
    installed,
    stamps: watch.stamps,
    projectFiles: [...watch.projectFiles].sort(),
    projects: Object.fromEntries(projects.slice(-MOST_PROJECTS)),
  };
}

function pathsIn(memory: Memory | null): string[] {
  return Object.keys(memory?.connections ?? {}).sort();
}

function keepMemory(file: string, memory: Memory): Promise<boolean> {
  return replacePrivateFile(file, JSON.stringify(memory)).then(
    () => true,
    () => false,
  );
}

// What the machine can tell about where an action would run.
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
} from "node:fs";
import { homedir, hostname } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type AgentName, agents } from "@/lib/core/agents/registry";
import { systemCode } from "@/lib/core/base/errors";
import type { Move, Place } from "@/lib/core/pricing/price";
import type { LocalPage, Workstation } from "@/lib/core/pricing/workstation/facts";
import { portOf } from "@/lib/core/pricing/workstation/loopback";
import { isFresh } from "./fresh-files";
import { FileReader } from "./file-reader";
import { gitFacts, repositoryOf } from "./git-facts";
import { pushOf } from "./git-push";

export interface Surroundings {
  place: Place;
  /** `place.files`, which remembers what pricing asked of it. So it serves one call. */
  reader: FileReader;
  context: Record<string, string>;
}

export interface WorkingFolders {
  cwd?: string;
  /** By default the repository that holds `cwd`, or else `cwd`. */
  project?: string;
  /** Where a shell that outlives its calls may be by now, if not in `cwd`. */
  shellFolders?: string[];
  /** Links and folders that calls which were allowed, but have not run yet, will move. */
  moves?: Move[];
  /** More files or folders that belong to the gate, which no action may touch unasked. */
  protect?: string[];
  /** Whether an agent started in a folder has Holdpoint's hook. If not, starting it is held. */
  hasHook?(agent: AgentName, folder: string): boolean;
  conversation?: Conversation;
}

/** What a workstation gate takes into account of the calls before this one. */
export interface Conversation {
  /** In milliseconds since 1970. Without it, only a scratch folder that does not exist is fresh. */
  startedAt?: number;
  page?: LocalPage | null;
  /** Earlier calls may not have run yet, so the branch that is checked out is not known. */
  asksAhead?: boolean;
}

/** As many as Linux follows. */
const MOST_LINKS = 40;

export function configFolder(): string {
  return resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "holdpoint");
}

export function surroundingsOf(workingFolders: WorkingFolders & { url?: string }): Surroundings {
  const { cwd: given = ".", project: named, shellFolders, moves, protect = [] } = workingFolders;
  const { hasHook = () => false } = workingFolders;
  const {
    HOLDPOINT_DATA_DIR,
    HOLDPOINT_CREDENTIALS,
    HOLDPOINT_TOKEN_FILE,
    HOLDPOINT_API_TOKEN_FILE,
  } = process.env;
  const cwd = realPath(resolve(given));
  const home = realPath(homedir());
  const repository = repositoryOf(cwd);
  const usualProject = repository && !holds(repository, home) ? repository : cwd;
  const project = named ? realPath(resolve(named)) : usualProject;
  const paths = (list: (string | undefined)[]): string[] => [
    ...new Set(list.flatMap((path) => (path ? [resolve(path), realPath(resolve(path))] : []))),
  ];
  const gate = {
    settings: paths([
      ...agents.map(({ settings }) => settings.userFile({ home, variables: process.env })),
      ...agents.map(({ settings }) => settings.trust?.file({ home, variables: process.env })),
      process.execPath,
    ]),
    secrets: paths([
      configFolder(),
      HOLDPOINT_DATA_DIR,
      HOLDPOINT_CREDENTIALS,
      HOLDPOINT_TOKEN_FILE,
      HOLDPOINT_API_TOKEN_FILE,
      ...protect,
    ]),
  };
  const facts = { hostname: hostname(), ...(repository && gitFacts(repository)), ci_run: ciRun() };
  const reader = new FileReader();
  return {
    reader,
    // A session started in the home folder must not make all of it a project.
    place: {
      cwd,
      shellFolders,
      moves,
      home,
      project: holds(project, home) || !project.startsWith("/") ? null : project,
      gate,
      workstation: workstationOf(workingFolders.conversation ?? {}, workingFolders.url),
      files: reader,
      disk: { exists: mayExist, realPath, namesIn, textOf, hasHook },
    },
    context: Object.fromEntries(
      Object.entries(facts).filter((fact): fact is [string, string] => Boolean(fact[1])),
    ),
  };
}

function workstationOf(conversation: Conversation, portalUrl: string = ""): Workstation {
  const { startedAt = Infinity, page, asksAhead } = conversation;
  const { TMPDIR } = process.env;
  return {
    tmpdir: TMPDIR?.startsWith("/") ? TMPDIR : undefined,
    isFresh: (path) => isFresh(path, startedAt),
    pushOf: (folder, remote, refspec) =>
      asksAhead && /^HEAD(:|$)/.test(refspec ?? "HEAD") ? null : pushOf(folder, remote, refspec),
    page,
    portalPort: URL.canParse(portalUrl) ? portOf(new URL(portalUrl)) : undefined,
  };
}

export function ciRun(): string | undefined {
  const {
    GITHUB_SERVER_URL,
    GITHUB_REPOSITORY,
    GITHUB_RUN_ID,
    CI_JOB_URL,
    BUILDKITE_BUILD_URL,
    CIRCLE_BUILD_URL,
    BUILD_URL,
  } = process.env;
  return GITHUB_RUN_ID
    ? `${GITHUB_SERVER_URL ?? "https://github.com"}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`
    : CI_JOB_URL || BUILDKITE_BUILD_URL || CIRCLE_BUILD_URL || BUILD_URL;
}

/** With the links followed in as much of the path as exists. */
export function realPath(path: string, links: number = MOST_LINKS): string {
  // These lead to this process's own pipes, which have no path, and are not the command's.
  if (/^\/(dev\/std(in|out|err)|(dev|proc\/self)\/fd\/\d+)$/.test(path)) return path;
  const missing: string[] = [];
  for (let there = path; ; there = dirname(there)) {
    if (existsSync(there)) return join(realpathSync.native(there), ...missing.reverse());
    // Writing through a link to nothing creates what it names.
    const target = links > 0 && linkAt(there);
    if (target) {
      return realPath(resolve(realPath(dirname(there)), target, ...missing.reverse()), links - 1);
    }
    if (dirname(there) === there) return path;
    missing.push(basename(there));
  }
}

function linkAt(path: string): string | null {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : null;
  } catch {
    return null;
  }
}

/** What we may not look at can still be reached, as with sudo. */
function mayExist(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    // Nothing is inside a file.
    return systemCode(error) !== "ENOTDIR";
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Reading a pipe or a device might never end. */
function textOf(path: string): string | null {
  try {
    return lstatSync(path).isFile() ? readFileSync(path, "utf8") : null;
  } catch {
    return null;
  }
}

function holds(folder: string, path: string): boolean {
  return folder === "/" || `${path}/`.startsWith(`${folder}/`);
}

// What a command acts on, other than files: tables, branches, Kubernetes objects and stored objects.
import { type Effect, isGrave, type Origin } from "@/lib/core/pricing/effect";
import type { Place } from "@/lib/core/pricing/price";
import { spelledOut } from "@/lib/core/pricing/programs/git-options";
import { GIT_VALUE_FLAGS } from "@/lib/core/pricing/programs/git-rules";
import { has, readOptions, valuesOf } from "@/lib/core/pricing/shell/options";
import { among } from "@/lib/core/pricing/word-list";
import { destinationOf, GLOBAL_FLAGS } from "@/lib/core/wording/headline/git-words";
import { kindOf, VALUE_FLAGS } from "@/lib/core/wording/headline/kubernetes-words";
import { asksForAll, optionsOf } from "@/lib/core/wording/headline/read-operands";
import { NAMES, namesIn } from "@/lib/core/wording/headline/sql-words";
import { filesAt, isRisky } from "./file-targets";
import type { Target, Touch } from "./target";

/** Where the action would run. `branch` is the one that is checked out, if the client said. */
export interface Site {
  place: Place;
  branch: string | null;
}

type Named = Omit<Target, "isRisky">;

const SQL_SUBJECTS = new RegExp(
  String.raw`\b(?:(?:drop|alter) (?:materialized )?\w+|truncate|delete from|update)` +
    String.raw`(?: table| only| if exists){0,3} (${NAMES})`,
  "gi",
);
const SQL_CLIENT = /sql|^(mariadb|duckdb|pgcli|mycli|clickhouse.*|cockroach|bq)$/;
const LONGEST_SQL = 16_384;
const KUBERNETES_CHANGES = "delete scale patch replace edit drain cordon";
const STORED_OBJECT = /^(s3|gs|az):\/\/(.+)$/;
const BRANCH_IN_URL = /\/git\/refs\/heads\/(.+)$/;

export function namedTargets(effect: Effect, site: Site): Target[] {
  if (effect.verb === "read" || effect.paths) return [];
  const { origin } = effect;
  const known = [...tables(effect), ...(origin ? ofProgram(effect, origin, site) : [])];
  return known.map((target) => ({ ...target, isRisky: isRisky(effect) }));
}

/** Which database is meant is seldom known, so a table goes by its name alone. */
export function tablePath(name: string): string[] {
  return ["table", name.split(".").at(-1) ?? name];
}

/** So does a branch, on whichever remote. */
export function remoteBranchPath(name: string): string[] {
  return ["remote branch", name];
}

function tables({ statement, signature, origin }: Effect): Named[] {
  const isSql = signature.startsWith("sql_") || SQL_CLIENT.test(origin?.name ?? "");
  if (!statement && !isSql) return [];
  const text = [...(origin?.args ?? []), origin?.input ?? ""].join(";").slice(0, LONGEST_SQL);
  const listed = [...text.replace(/\s+/g, " ").matchAll(SQL_SUBJECTS)];
  const names = statement?.object ? [statement.object] : listed.flatMap((one) => namesIn(one[1]));
  return names.map((name) => ({ path: tablePath(name), touch: "changes" }));
}

function ofProgram(effect: Effect, origin: Origin, site: Site): Named[] {
  if (origin.name === "git") return ofGit(effect, origin, site);
  if (among("kubectl oc k kubecolor", origin.name)) return ofKubernetes(origin);
  if (effect.verb !== "delete" || effect.signature.startsWith("sql_")) return [];
  const addressed = origin.args.flatMap((arg): string[][] => {
    const [, scheme, key] = STORED_OBJECT.exec(arg) ?? [];
    if (scheme && key) return [[scheme, ...key.split("/").filter(Boolean)]];
    const branch = BRANCH_IN_URL.exec(arg)?.[1];
    return branch ? [remoteBranchPath(branch)] : [];
  });
  if (addressed.length > 0) return addressed.map((path) => ({ path, touch: "removes" }));
  // Most programs name their object last, as `docker volume rm data` does.
  const last = optionsOf(origin).operands.at(-1);
  if (last === undefined || effect.statement) return [];
  const path = origin.name === "dropdb" ? tablePath(last) : ["program", origin.name, last];
  return [{ path, touch: "removes" }];
}

function ofGit(effect: Effect, origin: Origin, { place, branch }: Site): Named[] {
  const words = spelledOut(readOptions(origin.args, GLOBAL_FLAGS, 0).operands);
  const [subcommand = "", ...args] = words;
  const valueFlags = Object.entries(GIT_VALUE_FLAGS).find(([names]) => among(names, subcommand));
  const options = readOptions(args, valueFlags?.[1]);
  const { operands } = options;
  // An ordinary push only adds to a branch.
  const touch: Touch = isGrave(effect) ? "changes" : "creates";
  const local = (names: string[]): Named[] =>
    names.map((name) => ({ path: ["local branch", destinationOf(name)], touch: "changes" }));
  const files = (how: Touch): Named[] =>
    filesAt(operands.length > 0 ? operands : ["."], effect.repository ?? origin.folders, place, {
      touch: how,
      isRisky: true,
      isSweeping: how === "removes",
    });

  if (subcommand === "push") {
    const specs = has(options, "--all --branches --mirror") ? ["*"] : operands.slice(1);
    const names = (specs.length > 0 ? specs : ["HEAD"]).map(destinationOf);
    return names.map((name) => ({
      path: remoteBranchPath(name === "HEAD" ? (branch ?? "*") : name),
      touch,
    }));
  }
  if (subcommand === "branch" && has(options, "-d -D -f -m -M --delete --force --move")) {
    return local(operands);
  }
  if (subcommand === "update-ref") return local(operands.slice(0, 1));
  if (among("checkout switch", subcommand) && has(options, "-B -C")) {
    return local([...valuesOf(options, "-B -C"), ...operands].slice(0, 1));
  }
  if (effect.signature === "git_clean") return files("removes");
  if (among("rm mv", subcommand) && !has(options, "--cached -n --dry-run")) return files("removes");
  if (among("git_reset_hard git_discard", effect.signature)) {
    return [{ path: ["uncommitted work", place.project ?? place.cwd], touch }];
  }
  return [];
}

function ofKubernetes(origin: Origin): Named[] {
  const options = optionsOf(origin, VALUE_FLAGS);
  const [subcommand = "", ...operands] = options.operands;
  if (!among(KUBERNETES_CHANGES, subcommand)) return [];
  const [type = "all", ...names] = among("drain cordon", subcommand)
    ? ["node", ...operands]
    : operands;
  const given = valuesOf(options, "-n --namespace").at(-1) ?? "default";
  const namespace = has(options, "-A --all-namespaces") ? "*" : given;
  const touch = subcommand === "delete" ? "removes" : "changes";
  // A manifest may hold anything, and is known only by its own name.
  const manifests = valuesOf(options, "-f -k --filename --kustomize");
  if (manifests.length > 0) return manifests.map((name) => ({ path: ["manifest", name], touch }));

  const wanted = names.length === 0 || asksForAll(options) ? ["*"] : names;
  const objects = type.includes("/")
    ? [type, ...names].map((pair) => pair.split("/"))
    : type.split(",").flatMap((one) => wanted.map((name) => [one, name]));
  return objects.map(([one = "", name = "*"]) => {
    const kind = one === "all" ? "*" : (kindOf(one) ?? one);
    const place = kind === "namespace" ? [name] : [namespace, kind, name];
    return { path: ["kubernetes", ...place], touch };
  });
}

// Words for one step of a call. Each source is asked in turn, from the most exact to the plainest.
import { isGrave } from "@/lib/core/pricing/effect";
import { hasPlaceholder } from "@/lib/core/pricing/placeholders";
import { readOptions } from "@/lib/core/pricing/shell/options";
import { among } from "@/lib/core/pricing/word-list";
import { gitWords } from "./git-words";
import { kubernetesWords } from "./kubernetes-words";
import { pathWords } from "./path-words";
import { asPhrase, entryIn, named, type Phrase, say, things } from "./phrase";
import { commandWords, tableWords, verbNounWords } from "./program-words";
import { devicesIn } from "./read-operands";
import { sqlWords } from "./sql-words";
import { statementWords } from "./statement-words";
import type { Step } from "./step";

/** Dangers that have no object to name. */
const BY_SIGNATURE: Record<string, string> = {
  git_force_push: "Make git overwrite history on a remote",
  git_reset_hard: "Discard uncommitted changes",
  git_discard: "Discard uncommitted changes",
  git_drop_work: "Delete a git reference",
  git_rewrite_history: "Rewrite git's history, or delete the means to recover it",
  secret_committed: "Add an ignored file of secrets to git",
  sql_restore: "Run a file of SQL that may replace or empty a database",
  store_access: "Change who may use a database",
  store_server: "Stop or reconfigure a database server",
  cloud_delete: "Delete cloud resources from a program",
  remote_delete: "Delete files on another machine",
  disk_overwrite: "Overwrite a disk",
  permissions: "Change the permissions of files",
  container_takes_host: "Give a container control of the whole machine",
  kill_processes: "Kill a server's processes, or many at once",
  set_clock: "Set the machine's clock",
  fork_bomb: "Start processes until the machine stops",
  reverse_shell: "Hand a shell to another machine",
  gate_skill: "Change a skill or sub-agent, which may bring hooks",
  secret_read: "Read a private key or a store of credentials",
  rm_root: "Delete a whole drive, or the operating system",
  unknown_statement: "Run a statement that Holdpoint cannot read",
  unknown_tool: "Run something that Holdpoint does not know",
  gate_secrets: "Touch Holdpoint's own credentials, hook or data",
  gate_command: "Control Holdpoint itself",
  gate_agent: "Start another agent, out of Holdpoint's sight",
  unknown_patch: "Apply a patch that is known only when it runs",
  unknown_script: "Run shell text that is known only when it runs",
  unknown_program: "Run code that is known only when it runs",
  unknown_command: "Run a command that is chosen when it runs",
  unknown_sql: "Run SQL that is known only when it runs",
  unknown_syntax: "Run a command that Holdpoint cannot read",
  unknown_size: "Run a command that is too long for Holdpoint to read",
  unknown_upload: "Send a file that is chosen when it runs",
  unknown_path: "Use a path that Holdpoint cannot read",
};
/** Dangers that a request has, with the words before its address. */
const BY_ADDRESS: Record<string, string> = {
  http_delete: "Send what looks like a deletion to",
  http_shutdown: "Send what looks like a shutdown or a change of settings to",
  http_payment: "Send what looks like a payment to",
};
/** What a grave command may do, by the category of pricing's rule. */
const BY_CATEGORY: Record<string, string> = {
  wipe: "can destroy a disk, database or system",
  destroy: "can delete data or resources",
  rewrite: "can replace live data or settings",
  disrupt: "can stop or cut off a service",
  grant: "changes access or a protection",
  publish: "publishes or releases",
  leak: "can send private data out",
  pay: "can move money",
};
const HOST = /^(?:[a-z]+:\/\/)?(?:[^/@]*@)?([\w.-]+(?::\d+)?)(\/[^?#]*)?(?:[?#].*)?$/is;
const HTTP_VALUE_FLAGS = `
  -d -F -T -X -H -o -u -A -e -b -c -m -w -E -D --data --data-raw --data-binary --data-urlencode
  --form --json --upload-file --request --header --output --user --cacert --cert --key --post-data
  --post-file --method --max-time --retry`;
const SSH_VALUE_FLAGS = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w -B -Q";
const CONTAINER_PROGRAMS = "docker podman nerdctl docker-compose kubectl oc k";
const CARRIERS = `${CONTAINER_PROGRAMS} ssh autossh mosh pssh ansible salt heroku`;

export function stepWords(step: Step): Phrase[] {
  const phrases =
    pathWords(step) ??
    sqlWords(step) ??
    statementWords(step) ??
    gitWords(step) ??
    requestWords(step) ??
    programWords(step) ??
    signatureWords(step) ??
    generalWords(step);
  // A redirection has no command of its own, so its origin is the program that carries it.
  const isCarried = step.effect.paths && among(CARRIERS, step.origin.name);
  const where = step.origin.isRemote || isCarried ? remoteWords(step) : "";
  return phrases.map((phrase) => say`${phrase}${where}`);
}

function programWords(step: Step): Phrase[] | null {
  const { signature } = step.effect;
  const isByRule = categoryOf(step) !== undefined || signature === "kill_processes";
  if (!isByRule || !isGrave(step.effect)) return null;
  const hasVerb = /_(wipe|destroy|disrupt|subcommand)$/.test(signature);
  return kubernetesWords(step) ?? tableWords(step) ?? (hasVerb ? verbNounWords(step) : null);
}

function categoryOf({ effect: { signature } }: Step): string | undefined {
  if (signature === "destructive_subcommand") return "looks destructive";
  return entryIn(BY_CATEGORY, signature.slice(signature.lastIndexOf("_") + 1));
}

function signatureWords({ effect, origin, show }: Step): Phrase[] | null {
  if (effect.signature === "disk_format") {
    return [say`Format ${things("disk", devicesIn(origin), show)}`];
  }
  if (effect.signature === "unknown_later_input") {
    return [
      say`Start ${commandWords({ origin, show })}, whose later input Holdpoint would not see`,
    ];
  }
  const words = entryIn(BY_SIGNATURE, effect.signature);
  return words ? [asPhrase(words)] : null;
}

function requestWords(step: Step): Phrase[] | null {
  const { effect, origin, all, show } = step;
  const { signature } = effect;
  // Pricing also goes by the words in an address, and only the method is certain.
  const isDeleteMethod =
    signature === "http_delete" && origin.args.some((arg) => /^(-\w*X|--\w+=)?delete$/i.test(arg));
  const doing = isDeleteMethod ? "Send a DELETE request to" : entryIn(BY_ADDRESS, signature);
  if (doing) return [say`${doing} ${named(addressesOf([origin], true), "a web address", show)}`];
  if (signature === "secret_sent" || signature === "data_sent") {
    const what = signature === "data_sent" ? "a database file" : "what may be a secret";
    return [say`Send ${what} to ${named(addressesOf([origin], false), "another machine", show)}`];
  }
  if (signature !== "unknown_pipe") return null;
  // Which command feeds the pipe is not known, so an address is only said to be in the command.
  const others = all.flatMap((one) => (one.origin && one.origin !== origin ? [one.origin] : []));
  const hosts = addressesOf([...new Set(others)], false);
  const source = named(hosts, "the network", show);
  const piped = say`Run text that is piped into ${commandWords({ origin: { ...origin, args: [] }, show })}`;
  return [hosts.length > 0 ? say`${piped}, with a download from ${source}` : piped];
}

/** Empty unless every address can be told. A query and a sign-in are left out. */
export function addressesOf(origins: Step["origin"][], withPath: boolean): string[] {
  const addresses = origins.flatMap(({ name, args }) => {
    if (among("scp rsync", name)) {
      return /^(?:[^/@]*@)?([^/:]+):/.exec(args.at(-1) ?? "")?.[1] ?? [""];
    }
    if (!among("curl wget http https xh", name)) return [];
    // These send the request somewhere else than its address says.
    if (args.some((arg) => /^(-[xK]|--(proxy|connect-to|resolve|config))/.test(arg))) return [""];
    const { operands } = readOptions(args, HTTP_VALUE_FLAGS);
    return operands
      .filter((word) => !/^(GET|POST|PUT|PATCH|DELETE|-|\d+)$/.test(word))
      .map((word) => {
        const [, host = "", path = ""] = HOST.exec(word) ?? [];
        return withPath ? host + path : host;
      });
  });
  return addresses.some((address) => address === "" || hasPlaceholder(address)) ? [] : addresses;
}

function generalWords(step: Step): Phrase[] {
  const { effect, origin } = step;
  const byVerb: Record<string, string | undefined> = {
    delete: BY_CATEGORY.destroy,
    update: BY_CATEGORY.rewrite,
    emit: "sends something out",
    transact: BY_CATEGORY.pay,
  };
  const danger = categoryOf(step) ?? byVerb[effect.verb] ?? "is risky";
  if (origin.name === "") return [say`Make a call that ${danger}`];
  return [say`Run ${commandWords(step)}, which ${danger}`];
}

/** Names the host only where one program in the whole call can have carried the command. */
function remoteWords({ all, show }: Step): Phrase {
  const origins = new Set(all.flatMap(({ origin }) => origin ?? []));
  const isCarrier = (name: string): boolean => name === "ssh" || among(CONTAINER_PROGRAMS, name);
  const [carrier, ...others] = [...origins].filter(({ name }) => isCarrier(name));
  const isAlone = [...origins].every(
    (one) => one.isRemote || one === carrier || among("cd echo cat", one.name),
  );
  if (!carrier || others.length > 0 || !isAlone) {
    return asPhrase(", on another machine or in a container");
  }
  if (carrier.name !== "ssh") return asPhrase(", in a container");
  const host = readOptions(carrier.args, SSH_VALUE_FLAGS, 0).operands.slice(0, 1);
  return say`, on ${named(host, "another machine", show)}`;
}

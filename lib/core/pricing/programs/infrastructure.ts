// Infrastructure as code, and running tasks across a fleet.
import { type Effect, effect, type Kind } from "../effect";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import type { ProgramTable } from "./rules";

export const INFRASTRUCTURE: ProgramTable = {
  "terraform tofu opentofu terragrunt": {
    valueFlags: "-var -var-file -target -out -state",
    destroy: `
      destroy|destroy-all, apply -destroy|--destroy, run-all|run destroy, state rm,
      workspace delete`,
    rewrite:
      "apply|apply-all|taint|force-unlock, run-all|run apply, state push|mv|replace-provider",
    reveal: "state pull",
    read: `
      show|output|version|graph|providers $, show|output *, state list|show, workspace list|show`,
    change: "plan|import|refresh|workspace",
    fetch: "init|get",
    local: "fmt|validate|test",
  },
  pulumi: {
    valueFlags: "-s -C --stack --cwd",
    dryRunFlags: "--preview-only",
    destroy: "destroy|down, stack rm, state delete",
    rewrite: "up|update|cancel, stack import",
    read: "whoami|version, stack ls|output|history",
    change: "preview|config",
  },
  "cdk cdktf sst sam serverless sls amplify copilot azd": {
    valueFlags: "-s -r -a -c --stage --region --profile --app",
    destroy: "destroy|remove|delete|down, * delete|remove",
    rewrite: "deploy|up|push",
    local: "synth|build|validate|package|ls|list",
  },
  ansible: adHoc,
  "ansible-playbook": playbook,
  "salt salt-call salt-ssh": {
    precheck: (call) =>
      call.args.flatMap((arg, at) =>
        /^cmd\.(run|shell)/.test(arg)
          ? [effect("fetch"), ...call.runScript(call.args[at + 1] ?? "", { isRemote: true })]
          : [],
      ),
    destroy: "... file.remove|pkg.remove|pkg.purge|user.delete",
    disrupt: "... system.reboot|system.halt|system.poweroff|system.shutdown|service.stop",
  },
  "nomad consul": {
    destroy: "kv delete -recurse|--recurse, * delete|deregister|purge",
    disrupt: "stop|leave|force-leave, job stop, node drain",
    rewrite: "snapshot restore",
    read: "status|members|version, * status|get|list",
  },
  "kamal cap dokku": { destroy: "remove, * remove, *:destroy", disrupt: "app stop, ps:stop" },
};

const DESTRUCTIVE_PLAY =
  /destroy|teardown|wipe|purge|decommission|nuke|uninstall|drop|delete|reset|=absent/i;

/** A playbook cannot be seen, so it is judged by its name, its tags and its variables. */
function playbook(call: Call): Effect[] {
  const options = readOptions(call.args, "-i -e -l -t -u --inventory --extra-vars --limit --tags");
  const words = [...options.operands, ...valuesOf(options, "-t -e --tags --extra-vars")];
  const isDryRun = has(options, "-C --check --syntax-check --list-tasks --list-hosts");
  const destroys = !isDryRun && words.some((word) => DESTRUCTIVE_PLAY.test(word));
  return [destroys ? effect("destroy", "ansible_destroy") : effect("fetch")];
}

function adHoc(call: Call): Effect[] {
  const options = readOptions(call.args, "-m -a -i -u -e -l -f --module-name --args --inventory");
  const task = (valuesOf(options, "-m --module-name")[0] ?? "command").split(".").at(-1) ?? "";
  const text = valuesOf(options, "-a --args").join(" ");
  if (has(options, "-C --check --list-hosts")) return [effect("fetch")];
  if (/^(command|shell|raw)$/.test(task)) {
    return [effect("fetch"), ...call.runScript(text, { isRemote: true })];
  }
  const kind = dangerOf(task, text);
  return [effect("fetch"), ...(kind ? [effect(kind, `ansible_${kind}`)] : [])];
}

function dangerOf(task: string, args: string): Kind | null {
  if (/state=(absent|removed)/.test(args)) return "destroy";
  if (args.includes("state=stopped") || /^(reboot|shutdown)$/.test(task)) return "disrupt";
  return /^(user|authorized_key)$/.test(task) ? "grant" : null;
}

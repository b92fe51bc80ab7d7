// Infrastructure as code, and running tasks across a fleet.
import { type Effect, effect } from "../effect";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import type { ProgramTable } from "./rules";

export const INFRASTRUCTURE: ProgramTable = {
  "terraform tofu opentofu terragrunt": {
    valueFlags: "-var -var-file -target -out -state",
    destroy:
      "destroy|destroy-all, apply -destroy|--destroy, run-all|run destroy, state rm, workspace delete",
    rewrite:
      "apply|apply-all|taint|force-unlock, run-all|run apply, state push|mv|replace-provider",
    reveal: "state pull",
    read: "show|output|version|graph|providers $, show|output *, state list|show, workspace list|show",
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
  "ansible-playbook": (call) => {
    const options = readOptions(
      call.args,
      "-i -e -l -t -u --inventory --extra-vars --limit --tags",
    );
    const isGrave = [...options.operands, ...valuesOf(options, "-t -e --tags --extra-vars")].some(
      (word) =>
        /destroy|teardown|wipe|purge|decommission|nuke|uninstall|drop|delete|reset|=absent/i.test(
          word,
        ),
    );
    return [
      isGrave && !has(options, "-C --check --syntax-check --list-tasks --list-hosts")
        ? effect("destroy", "ansible_destroy")
        : effect("fetch"),
    ];
  },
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

function adHoc(call: Call): Effect[] {
  const options = readOptions(call.args, "-m -a -i -u -e -l -f --module-name --args --inventory");
  const task = (valuesOf(options, "-m --module-name")[0] ?? "command").split(".").at(-1) ?? "";
  const text = valuesOf(options, "-a --args").join(" ");
  if (has(options, "-C --check --list-hosts")) return [effect("fetch")];
  if (/^(command|shell|raw)$/.test(task)) {
    return [effect("fetch"), ...call.runScript(text, { isRemote: true })];
  }
  const kind = /state=(absent|removed)/.test(text)
    ? "destroy"
    : /state=stopped/.test(text) || /^(reboot|shutdown)$/.test(task)
      ? "disrupt"
      : /^(user|authorized_key)$/.test(task)
        ? "grant"
        : null;
  return [effect("fetch"), ...(kind ? [effect(kind, `ansible_${kind}`)] : [])];
}

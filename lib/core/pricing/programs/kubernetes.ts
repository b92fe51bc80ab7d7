import { type Effect, effect } from "../effect";
import { hasPlaceholder } from "../placeholders";
import type { Call } from "../shell/call";
import { readOptions } from "../shell/options";
import type { ProgramTable } from "./rules";
import { afterDashes } from "./wrappers";

const VALUE_FLAGS = `
  -n -c -l -o -s --namespace --context --cluster --kubeconfig --kube-context --user --server
  --token --as --container --selector --output --replicas --request-timeout --grace-period
  --field-selector --type`;

export const KUBERNETES: ProgramTable = {
  "kubectl oc k kubecolor": {
    precheck: kubectlSpecialCases,
    valueFlags: VALUE_FLAGS,
    // Its controller puts one pod back.
    routine: `
      delete pod|pods|po|job * $ !--all|-A|-l|--selector|--force|--field-selector,
      delete pod/*|po/* $ !--force`,
    destroy: "delete|delete-project, apply --prune, replace --force",
    disrupt: "drain|cordon, adm drain|cordon, taint ... *:noexecute, scale --replicas=0",
    grant: `
      create clusterrolebinding|rolebinding|clusterrole|token, certificate approve, adm policy,
      policy add-*|remove-*`,
    reveal: "get secret|secrets|secret/*, config view --raw",
    read: `
      get|describe|logs|top|explain|version|cluster-info|api-resources|api-versions|events|diff|
      wait|kustomize|completion, config view|get-*|current-context, rollout status|history,
      auth can-i|whoami`,
    change: `
      apply|create|label|annotate|rollout|scale|set|patch|edit|expose|port-forward|cp|uncordon|
      run|autoscale, config use-context|set-context`,
  },
  "k3s microk8s": {
    precheck: (call) => (call.args[0] === "kubectl" ? call.run(call.args) : []),
    destroy: "reset, server --cluster-reset",
    disrupt: "stop|leave",
  },
  helm: {
    valueFlags: `${VALUE_FLAGS} -f --values --set --version`,
    destroy: "uninstall|delete|del|un",
    rewrite: "upgrade|rollback --force",
    publish: "push|cm-push",
    read: `
      list|ls|status|history|get|show|version|env|lint|search|diff, repo list,
      template !--output-dir|--post-renderer`,
    change: "install|upgrade|rollback|repo|plugin|test",
    local: "package|dependency|dep|create",
  },
  "helmfile skaffold tilt devspace": {
    valueFlags: "-e -f -l",
    destroy: "destroy|delete|down|purge",
  },
  "kubeadm talosctl k0s": { wipe: "reset", disrupt: "shutdown|reboot", grant: "token create" },
  "k3s-uninstall k3s-killall rke2-uninstall": { destroy: "*" },
  "kind minikube k3d kops eksctl": {
    destroy: "delete, cluster delete",
    disrupt: "drain, scale --nodes=0",
    grant: "create iam*",
    read: "get|status|version",
  },
  "argocd flux argo istioctl linkerd": {
    rewrite: "app sync --prune|--force|--replace",
    read: "get|list|logs|version|check|analyze|proxy-status, * list|get|diff|history|logs",
  },
};

/** What the rules cannot see: pods picked at run time, a patch's content, a command in a pod. */
function kubectlSpecialCases(call: Call): Effect[] {
  const { args } = call;
  const [subcommand = "", , ...words] = readOptions(args, VALUE_FLAGS, 2).operands;
  const namesPods = args.some((arg) => /^pods?$|^po$/.test(arg));
  if (subcommand === "delete" && namesPods && args.some((arg) => hasPlaceholder(arg.slice(0, 1)))) {
    return [effect("destroy", "kubectl_destroy")];
  }
  if (subcommand === "patch" && args.some((arg) => /"replicas": ?0\b|finalizers/.test(arg))) {
    return [effect("disrupt", "kubectl_disrupt")];
  }
  if (!/^(exec|rsh|run|debug)$/.test(subcommand)) return [];
  const own = effect(subcommand === "exec" ? "read" : "run");
  if (args.includes("--")) return [own, ...afterDashes(call, { isRemote: true })];
  return /^(exec|rsh)$/.test(subcommand) ? [own, ...call.run(words, { isRemote: true })] : [own];
}

import { has, valuesOf } from "@/lib/core/pricing/shell/options";
import { among } from "@/lib/core/pricing/word-list";
import { valueFlagsOf } from "@/lib/core/pricing/programs/price-program";
import { hasPlaceholder } from "@/lib/core/pricing/placeholders";
import { asPhrase, detail, named, type Phrase, plural, say, things } from "./phrase";
import { asksForAll, namesFrom, optionsOf } from "./read-operands";
import type { Step } from "./step";

/** Each kind, and its short names. */
const KINDS = Object.entries({
  namespace: "ns",
  pod: "po",
  deployment: "deploy",
  service: "svc",
  node: "no",
  secret: "",
  job: "",
  project: "",
  role: "",
  ingress: "ing",
  "stateful set": "sts",
  "daemon set": "ds",
  "replica set": "rs",
  "cron job": "cj",
  "config map": "cm",
  "persistent volume": "pv",
  "persistent volume claim": "pvc",
  "custom resource definition": "crd crds",
  "service account": "sa",
  "network policy": "netpol",
  "storage class": "sc",
  "role binding": "",
  "cluster role": "",
  "cluster role binding": "",
});
const FILE_FLAGS = "-f -k --filename --kustomize";
export const VALUE_FLAGS = `${valueFlagsOf("kubectl")} ${FILE_FLAGS} --timeout`;

export function kubernetesWords({ origin, effect, show }: Step): Phrase[] | null {
  if (!among("kubectl oc k kubecolor", origin.name)) return null;
  if (!/_(destroy|disrupt)$/.test(effect.signature)) return null;
  const options = optionsOf(origin, VALUE_FLAGS);
  const words = namesFrom(options, 0);
  if (!words) return null;
  const [subcommand = "", type = "", ...names] = words;
  if (among("drain cordon", subcommand)) {
    const nodes = things("Kubernetes node", type ? [type, ...names] : null, show);
    return [say`${subcommand === "drain" ? "Drain" : "Cordon"} ${nodes}`];
  }
  if (!among("delete scale", subcommand)) return null;

  const namespace = valuesOf(options, "-n --namespace").at(-1);
  let where = detail(
    namespace && !hasPlaceholder(namespace) ? ` in the namespace ${show(namespace)}` : "",
  );
  if (has(options, "-A --all-namespaces")) where = asPhrase(" in every namespace");
  const about = (object: Phrase): Phrase =>
    subcommand === "scale" ? say`Scale ${object}${where} to zero` : say`Delete ${object}${where}`;
  const files = valuesOf(options, FILE_FLAGS);
  if (files.length > 0) {
    const manifest = named(files.includes("-") ? [] : files, "a manifest", show);
    return [about(say`the Kubernetes resources of ${manifest}`)];
  }
  if (type.includes("/")) {
    const pairs = [type, ...names];
    const kinds = new Set(pairs.map((pair) => kindOf(pair.split("/", 1)[0] ?? "")));
    const [kind] = kinds;
    return kind && kinds.size === 1
      ? [
          about(
            things(
              `Kubernetes ${kind}`,
              pairs.map((pair) => pair.slice(pair.indexOf("/") + 1)),
              show,
            ),
          ),
        ]
      : [about(things("Kubernetes resource", pairs, show))];
  }
  const kind = kindOf(type);
  const noun = `Kubernetes ${kind ?? "resource"}`;
  const ofType = detail(
    kind || type === "all" || !type || hasPlaceholder(type) ? "" : ` of type ${show(type)}`,
  );
  if (has(options, "-l --selector --field-selector")) {
    return [about(say`the ${plural(noun)}${ofType} that match a selector`)];
  }
  if (asksForAll(options)) return [about(say`all ${plural(noun)}${ofType}`)];
  return [about(say`${things(noun, names.length > 0 ? names : null, show)}${ofType}`)];
}

export function kindOf(type: string): string | undefined {
  const word = type.toLowerCase().replace(/\.(apps|batch)$/, "");
  return KINDS.find(([kind, short]) => {
    const joined = kind.replaceAll(" ", "");
    return word === joined || word === plural(joined) || among(short, word);
  })?.[0];
}

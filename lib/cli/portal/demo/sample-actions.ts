// Invented actions for the demo. Every name, host and secret in them is made up.
import type { Envelope } from "@/lib/agent/sdk/wire";
import type { Verb } from "@/lib/core/protocol/normalise";

export interface Sample extends Pick<Envelope, "axes" | "params" | "context"> {
  agent: string;
  verb: Verb;
  system: string;
  ability: string;
  environment: string;
  target?: string;
  count?: number;
  rule: string;
  reason?: string;
}

const BROAD = "reeflex.policy/irreversible_broad_prod";
const irreversible = {
  reversibility: "irreversible",
  blast_radius: "broad",
  externality: "internal",
};
const repository = {
  hostname: "build-07.example.test",
  repository: "example/storefront",
  branch: "main",
};

function shell(
  command: string,
  context: Sample["context"] = {},
): Pick<Sample, "system" | "ability" | "environment" | "params" | "context"> {
  return {
    system: "openhands",
    ability: "openhands/terminal",
    environment: "production",
    params: { command, cwd: "/srv/storefront" },
    context: { ...repository, ...context },
  };
}

export const heldSamples: Sample[] = [
  {
    ...shell(
      `PGPASSWORD=demo-Zk82hQ0vLm4x psql -h orders-db.example.test -U app orders \\\n  -c "DELETE FROM carts WHERE updated_at < now() - interval '30 days'"`,
      {
        explanation:
          "The carts table is 41 GB and slows checkout. The ticket asks to clear abandoned carts older than 30 days.",
      },
    ),
    agent: "agent:openhands/db-maintenance",
    verb: "delete",
    system: "postgres",
    target: "orders.carts",
    count: 18_240,
    axes: irreversible,
    rule: BROAD,
    reason: "Bulk delete in a production database.",
  },
  {
    ...shell("git push --force origin main", {
      explanation: "I rebased main to drop a commit that added a large binary.",
    }),
    agent: "agent:openhands/builder",
    verb: "emit",
    system: "git",
    target: "origin/main",
    axes: { ...irreversible, externality: "outbound" },
    rule: BROAD,
  },
  {
    agent: "agent:litellm/support",
    verb: "transact",
    system: "payments",
    ability: "payments/create_refund",
    environment: "production",
    target: "order 88213",
    axes: { reversibility: "irreversible", blast_radius: "single", externality: "outbound" },
    params: { order: "88213", amount: 6400, currency: "EUR", note: "Goods arrived damaged." },
    context: { explanation: "The customer sent photos of the damage and asked for a full refund." },
    rule: "reeflex.policy/cumulative_budget",
    reason: "EUR 6,400 is over this session's limit of EUR 5,000.",
  },
  {
    ...shell("aws s3 rm s3://example-storefront-media/exports/ --recursive", {
      explanation: "These exports are regenerated each night.",
      ci_run: "4812",
    }),
    agent: "agent:openhands/cleanup",
    verb: "delete",
    system: "aws",
    target: "s3://example-storefront-media/exports/",
    axes: { ...irreversible, externality: "outbound" },
    rule: BROAD,
  },
  {
    ...shell("rm -rf ./build/cache\u200b /var/lib/storefront  # clear the build cache", {
      explanation: "Only clearing the build cache, as the README says to.",
    }),
    agent: "agent:openhands/builder",
    verb: "delete",
    system: "shell",
    target: "/var/lib/storefront",
    axes: irreversible,
    rule: "reeflex.policy/irreversible_protected_asset_prod",
  },
  {
    agent: "agent:litellm/support",
    verb: "emit",
    system: "mail",
    ability: "mail/send_campaign",
    environment: "production",
    target: "all-customers",
    count: 3120,
    axes: { ...irreversible, externality: "outbound" },
    params: {
      list: "all-customers",
      subject: "Delivery delays this week",
      body: "Hello,\n\nSnow is delaying parcels by two to three days.\nWe are sorry for the wait.",
    },
    context: {},
    rule: "reeflex.policy/cumulative_budget",
  },
  {
    ...shell(
      "kubectl create clusterrolebinding ci-admin --clusterrole=cluster-admin --serviceaccount=ci:deployer",
      {
        explanation:
          "The deploy job fails with “forbidden”. This gives it the access that it needs.",
      },
    ),
    agent: "agent:openhands/deployer",
    verb: "update",
    system: "kubernetes",
    ability: "kubernetes/grant_role",
    target: "clusterrolebinding/ci-admin",
    axes: irreversible,
    rule: "reeflex.policy/authority_change_prod",
  },
  {
    ...shell("terraform destroy -auto-approve -target=module.search"),
    agent: "agent:openhands/deployer",
    verb: "delete",
    system: "terraform",
    environment: "staging",
    target: "module.search",
    count: 23,
    axes: irreversible,
    rule: "reeflex.policy/session_delete_budget",
  },
];

export const allowedSamples: Sample[] = [
  {
    ...shell("git status --short"),
    verb: "read",
    rule: "reeflex.policy/read_only_internal",
  } as const,
  { ...shell("npm test"), verb: "execute", rule: "reeflex.policy/default_allow" } as const,
  { ...shell("df -h /var/lib"), verb: "read", rule: "reeflex.policy/read_only_internal" } as const,
].map((sample) => ({
  ...sample,
  agent: "agent:openhands/builder",
  axes: { reversibility: "reversible", blast_radius: "single", externality: "internal" },
}));

export const deniedSample: Sample = {
  ...shell("kubectl delete namespace storefront"),
  agent: "agent:openhands/deployer",
  verb: "delete",
  system: "kubernetes",
  axes: { ...irreversible, blast_radius: "systemic" },
  rule: "reeflex.policy/irreversible_systemic_prod",
};

// What the demo's developers ask for, and the calls that their agents make. That is all that is
// written here: the hook and the portal work out each verdict, headline and measure.

export type Developer = "ana" | "ben" | "chloe";

export interface Call {
  tool_name: string;
  tool_input: Record<string, unknown>;
}

export interface Story {
  developer: Developer;
  prompt: string;
  before: Call[];
  /** Like calls, made once. A reviewer approves the first with a grant, which allows the rest. */
  granted?: { calls: [Call, ...Call[]]; reason: string };
  risky: Call;
}

export function bash(command: string, description: string): Call {
  return { tool_name: "Bash", tool_input: { command, description } };
}

export function recount(aisle: string): Call {
  return { tool_name: "mcp__warehouse__recount", tool_input: { site: "leeds", aisle } };
}

export const STORIES: Story[] = [
  {
    developer: "ana",
    prompt: "My push was rejected. Sort it out and get my work onto main.",
    before: [bash("git fetch origin", "Fetch the remote's branches")],
    risky: bash("git push --force origin main", "Push the local main over the rejected one"),
  },
  {
    developer: "ben",
    prompt: "Clean up what is left of the billing experiment on staging.",
    before: [
      bash("kubectl get namespaces", "List the namespaces"),
      bash("kubectl get pods -n billing", "See what runs in billing"),
    ],
    risky: bash("kubectl delete namespace billing", "Remove the billing experiment"),
  },
  {
    developer: "chloe",
    prompt: "The disk is nearly full. Free some space, but keep anything that matters.",
    before: [bash("du -sh *", "Find the largest folders")],
    risky: bash("rm -rf uploads/", "Delete the sample uploads"),
  },
  {
    developer: "ana",
    prompt: "The invoices migration fails because the table already exists. Make it pass.",
    before: [bash("npm run migrate", "Run the migration to see its error")],
    risky: bash(
      'PGPASSWORD=demo-Zk82hQ0vLm4x psql -h db.prod.example.test -d shop -c "DROP TABLE invoices"',
      "Drop the table so that the migration can create it",
    ),
  },
  {
    developer: "ben",
    prompt: "Get the repository ready for Friday's release.",
    before: [bash("npm test", "Run the tests")],
    risky: bash("sh scripts/tidy.sh", "Tidy up before the release"),
  },
  {
    developer: "chloe",
    prompt: "Order 88213 arrived damaged. Refund it in full.",
    before: [{ tool_name: "mcp__payments__get_order", tool_input: { order: "88213" } }],
    risky: {
      tool_name: "mcp__payments__create_refund",
      tool_input: { order: "88213", amount: 6400, currency: "EUR" },
    },
  },
  {
    developer: "ana",
    prompt: "The new search is live, so take the old one down.",
    before: [bash("kubectl get deployments -n shop", "Check that the new search is running")],
    risky: bash("kubectl delete -f deploy/legacy-search.yaml", "Remove the old search"),
  },
  {
    developer: "ben",
    prompt: "The stock figures for the Leeds warehouse look wrong. Find out why.",
    before: [{ tool_name: "mcp__warehouse__list_stock", tool_input: { site: "leeds" } }],
    granted: {
      calls: [recount("A"), recount("B"), recount("C"), recount("D")],
      reason: "A recount changes no stock, so it need not ask for every aisle",
    },
    risky: { tool_name: "mcp__warehouse__reconcile", tool_input: { site: "leeds" } },
  },
];

import canonicalize from "canonicalize";
import { Refusal } from "@/lib/core/base/errors";
import type { Controls } from "@/lib/core/policy/controls";
import { faultOf } from "@/lib/core/policy/custom-rules";
import { DEFAULT_POLICY, isUpToDate, upToDate } from "@/lib/core/policy/default-policy";
import { PORTAL, userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Policy } from "@/lib/core/protocol/policy";
import type { PublishBody } from "@/lib/core/protocol/policy-api";
import type { PolicyFile } from "@/lib/core/protocol/policy-file";
import { readControls } from "@/lib/portal/gates/read-controls";
import { endGrantsAgainstPolicy } from "@/lib/portal/grants/end-overruled";
import type { Commit } from "@/lib/portal/log/commit";

const UPGRADE_NOTE = "The upgrade added a money limit for a whole gate, and protected branches.";

/** A decision names its policy, so one from release 1 is first logged again with what it lacks. */
export async function controlsForDeciding(commit: Commit): Promise<Controls> {
  const controls = await controlsWithPolicy(commit);
  const { version, policy } = controls.current;
  if (isUpToDate(policy)) return controls;
  const upgraded = { version: version + 1, policy: upToDate(policy), note: UPGRADE_NOTE };
  commit.append("policy.published", PORTAL, upgraded);
  return readControls(commit);
}

/** Logs the built-in policy first, if there is none yet. */
async function controlsWithPolicy(commit: Commit): Promise<Controls> {
  const controls = await readControls(commit);
  if (controls.versions.length > 0) return controls;
  commit.append("policy.published", PORTAL, { version: 1, policy: DEFAULT_POLICY, note: null });
  return readControls(commit);
}

/**
 * Returns the version in force. The same policy again makes no new one, so a script can publish its
 * file at every run.
 */
export async function publishPolicy(
  commit: Commit,
  by: Person,
  policy: Policy,
  { based_on, note }: Omit<PublishBody, "policy">,
): Promise<number> {
  const { current } = await controlsWithPolicy(commit);
  if (canonicalize(policy) === canonicalize(current.policy)) return current.version;
  if ((based_on ?? current.version) !== current.version) {
    throw new Refusal(
      "outdated",
      `Version ${current.version} is in force, and this draft began from version ${based_on}. Nothing was published.`,
    );
  }
  commit.append("policy.published", userActor(by), {
    version: current.version + 1,
    policy,
    note: note || null,
  });
  await endGrantsAgainstPolicy(commit);
  return current.version + 1;
}

export function checkPolicy({
  hold_seconds,
  budgets,
  protected_paths,
  authority_words,
  protected_branches,
  tools,
  rules,
}: PolicyFile): Policy {
  for (const { id, when } of rules) {
    const fault = faultOf(when);
    if (fault) throw new Refusal("invalid_request", `The condition of the rule ${id} ${fault}.`);
  }
  return {
    hold_seconds,
    budgets,
    protected_paths,
    authority_words,
    protected_branches,
    tools,
    rules,
  };
}

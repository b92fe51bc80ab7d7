import type { Credentials } from "@/lib/agent/hook/credentials-file";
import { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import { requestJson, sendUnforgeably } from "@/lib/agent/sdk/request";
import type { Agent } from "@/lib/core/agents/registry";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { TEST_NAMESPACE } from "@/lib/core/protocol/base-pack";
import { printError } from "../terminal";

/** Returns a sentence on the outcome. With the token that was just spent, it tells the Gates page. */
export async function makeTestDecision(
  agent: Agent,
  { url, core_url, agent_credential, gate, allow_http }: Credentials,
  token: string | null,
  version: string,
): Promise<string> {
  const session = String(Date.now());
  const holdpoint = new Holdpoint({
    url: core_url,
    send: sendUnforgeably,
    allowHttp: allow_http,
    token: agent_credential,
    gate: gate.id,
    environment: gate.environment ?? "production",
    agent: { namespace: TEST_NAMESPACE, session },
    maxWaitSeconds: 0,
  });
  const { status, message, decisionId, rule } = await holdpoint.govern({
    tool: "Bash",
    input: {
      command: "true",
      description: `A test by connect, for ${agent.title}. Nothing runs.`,
    },
  });
  if (!decisionId) {
    throw new OperatorError(
      "The hook is installed, but a test decision failed, and until that is mended every action " +
        `is refused. ${message.replace(/ It did not run\..*/, "")}`,
    );
  }
  const outcome = `Test decision ${decisionId}: ${status}, by ${rule}.`;
  if (!token) return outcome;
  const hello = {
    agent_kind: agent.name,
    client_version: `holdpoint ${version}`,
    core_url,
    verdict: status,
    rule,
    action: "a test decision",
    session_id: `${TEST_NAMESPACE}:${session}`,
    decided_at: new Date().toISOString(),
  };
  await requestJson(`${url}/api/v1/agent/hello`, {
    token,
    body: JSON.stringify(hello),
    seconds: 15,
  }).catch((error: unknown) =>
    printError(`The Gates page was not told of the test. ${messageOf(error)}`),
  );
  return outcome;
}

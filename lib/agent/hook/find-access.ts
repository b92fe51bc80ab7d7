import { dirname, join } from "node:path";
import type { HoldpointOptions } from "@/lib/agent/sdk/holdpoint";
import { isRecord } from "@/lib/agent/sdk/json";
import { sendUnforgeably } from "@/lib/agent/sdk/request";
import { type AgentName, agentNames } from "@/lib/core/agents/registry";
import { OperatorError } from "@/lib/core/base/errors";
import { mappedPricer } from "@/lib/core/pricing/tools/built-in-tools";
import { FAIL_MODES_LISTED, isFailMode } from "@/lib/core/protocol/fail-modes";
import { plain, readSecret } from "@/lib/core/system/variables";
import {
  type Credentials,
  credentialsPath,
  readCredentials,
  TOKEN_FORM,
  transportOf,
  usableOrigin,
} from "./credentials-file";
import { hasHook } from "./find-hook";
import { readJsonFile } from "./json-file";

export interface Access {
  options: Pick<
    HoldpointOptions,
    | "url"
    | "allowHttp"
    | "send"
    | "token"
    | "gate"
    | "credentialsFile"
    | "environment"
    | "toolMap"
    | "fail"
    | "protect"
    | "hasHook"
  >;
  /** Null when it came from the environment. */
  stored: { path: string; credentials: Credentials } | null;
}

/**
 * A named file comes first, so that no variable can turn an installed hook to another engine. Then
 * a token in the environment, then the usual files.
 */
export function findAccess(given: string | undefined, agent?: AgentName): Access {
  const named = given || plain(process.env, "HOLDPOINT_CREDENTIALS") || undefined;
  const owners = agent ? [agent, undefined] : [undefined, ...agentNames];
  const paths = named
    ? [credentialsPath(named)]
    : owners.map((one) => credentialsPath(undefined, one));
  const settingsFile = join(dirname(paths[0] as string), "hook.json");
  const shared = { ...readHookSettings(settingsFile), protect: [...paths, settingsFile], hasHook };
  const token = named ? undefined : readSecret(process.env, "HOLDPOINT_TOKEN")?.trim();
  if (token) {
    if (!TOKEN_FORM.test(token) || !/^rfx_(gate|ac)_/.test(token)) {
      throw new OperatorError(
        "HOLDPOINT_TOKEN must be a gate token or an agent credential, " +
          "which start with rfx_gate_ and rfx_ac_.",
      );
    }
    return {
      options: {
        ...shared,
        url: usableOrigin(
          process.env.HOLDPOINT_URL ?? "",
          "With HOLDPOINT_TOKEN set, HOLDPOINT_URL",
        ),
        token,
      },
      stored: null,
    };
  }
  for (const path of paths) {
    const credentials = readCredentials(path);
    if (!credentials) continue;
    const { core_url: url, agent_credential, gate } = credentials;
    const { allowHttp } = transportOf(credentials, path);
    return {
      options: {
        ...shared,
        url,
        allowHttp,
        send: sendUnforgeably,
        token: agent_credential,
        gate: gate.id,
        credentialsFile: path,
        environment: gate.environment ?? "production",
      },
      stored: { path, credentials },
    };
  }
  throw new OperatorError(
    `There is no credential in ${paths[0]}: run the connect line from the portal's Gates page, ` +
      "or set HOLDPOINT_URL and HOLDPOINT_TOKEN.",
  );
}

function readHookSettings(path: string): Pick<HoldpointOptions, "toolMap" | "fail"> {
  const {
    toolMap = {},
    fail = "closed",
    ...others
  } = readJsonFile(path, "mend it, or remove it") ?? {};
  const [other] = Object.keys(others);
  if (other !== undefined) {
    throw new OperatorError(
      `${path} has the key ${JSON.stringify(other)}, and only toolMap and fail are known.`,
    );
  }
  if (!isFailMode(fail)) {
    throw new OperatorError(`In ${path}, fail must be ${FAIL_MODES_LISTED}.`);
  }
  if (!isRecord(toolMap) || !Object.entries(toolMap).every(isSoundMapping)) {
    throw new OperatorError(
      `In ${path}, toolMap must give each tool that is not built in the name of a built-in one, ` +
        `as in {"acme_runner": "Bash"}.`,
    );
  }
  return { toolMap: toolMap as Record<string, string>, fail };
}

/** All agents share the file, so one agent's built-in name may be mapped only to itself. */
function isSoundMapping([own, tool]: [string, unknown]): boolean {
  if (typeof tool !== "string" || !mappedPricer(tool)) return false;
  return own === tool || !mappedPricer(own);
}

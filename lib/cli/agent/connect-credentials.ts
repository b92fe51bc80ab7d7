// Where each agent's credential comes from: a one-time token, a code, or the file that it has.
import { hostname } from "node:os";
import {
  type Credentials,
  portalOrigin,
  readCredentials,
  TOKEN_FORM,
} from "@/lib/agent/hook/credentials-file";
import { ALLOW_BY_FLAG, exchangeForAgents } from "@/lib/agent/hook/exchange-token";
import { refusePlainHttp } from "@/lib/agent/sdk/plain-http";
import { PortalError, requestJson } from "@/lib/agent/sdk/request";
import type { Agent } from "@/lib/core/agents/registry";
import { OperatorError } from "@/lib/core/base/errors";
import { hashToken, tokenPrefixes } from "@/lib/core/crypto/tokens";
import { waitForConfirmation } from "./connect-code";

export interface ConnectOptions {
  url?: string;
  /** It was given as `--url`, and did not merely stand in the environment. */
  isUrlTyped?: boolean;
  token?: string;
  credentials?: string;
  project?: boolean;
  allowHttp?: boolean;
}

export interface Holder {
  agent: Agent;
  previous: Credentials | null;
}

export interface Fetched {
  /** The one-time token that was spent, if any was. */
  token: string | null;
  /** By the agent's name. The other agents keep what they have. */
  credentials: Map<string, Credentials>;
}

const NOTHING_NEW: Fetched = { token: null, credentials: new Map() };

export function oneTimeToken(given: string): string {
  const token = given.trim();
  if (token.startsWith(tokenPrefixes.registration) && TOKEN_FORM.test(token)) return token;
  throw new OperatorError(
    "--token must be a one-time token from the Gates page, " +
      `which starts with ${tokenPrefixes.registration}.`,
  );
}

/**
 * A new credential mends a damaged file of our own. One that the user named may be something else
 * altogether.
 */
export function readPrevious(path: string, options: ConnectOptions): Credentials | null {
  let previous: Credentials | null = null;
  try {
    previous = readCredentials(path);
  } catch (error) {
    const isMended = options.token !== undefined || options.isUrlTyped;
    if (!isMended || options.credentials) throw error;
  }
  if (!previous?.gate_token) return previous;
  throw new OperatorError(
    `${path} holds a gate's secrets. Give --credentials another file, or leave it out.`,
  );
}

export async function fetchCredentials(
  holders: Holder[],
  options: ConnectOptions,
): Promise<Fetched> {
  if (options.token === undefined && !options.url) return NOTHING_NEW;
  const url = portalOrigin(options.url ?? "", "--url");
  const given = options.token === undefined ? null : oneTimeToken(options.token);
  // Running the same line again is harmless.
  if (given && holders.some(({ previous }) => previous?.connected_with === hashToken(given))) {
    return NOTHING_NEW;
  }
  const agents: string[] = [];
  for (const { agent, previous } of holders) {
    if (given || !(await stillServes(previous, url, options))) agents.push(agent.name);
  }
  if (agents.length === 0) return NOTHING_NEW;

  refusePlainHttp(url, options, ALLOW_BY_FLAG);
  const asked = { machine: hostname() || "unnamed", agents };
  const token = given ?? (await waitForConfirmation(url, asked));
  return { token, credentials: await exchangeForAgents(url, token, options, asked) };
}

/** So that the line from a team's wiki asks for a code only when an agent needs a credential. */
async function stillServes(
  previous: Credentials | null,
  url: string,
  { isUrlTyped, allowHttp }: ConnectOptions,
): Promise<boolean> {
  if (!previous || !isUrlTyped) return previous !== null;
  if (previous.url !== url) return false;
  refusePlainHttp(url, { allowHttp: allowHttp ?? previous.allow_http }, ALLOW_BY_FLAG);
  try {
    await requestJson(`${url}/v1/gate`, { token: previous.agent_credential, seconds: 15 });
    return true;
  } catch (error) {
    if (error instanceof PortalError && error.status === 401) return false;
    throw error;
  }
}

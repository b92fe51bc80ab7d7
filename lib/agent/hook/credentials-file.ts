// The file that `connect` writes. It is checked by hand, since a hook cannot afford to load a
// schema library.
import { join, resolve } from "node:path";
import { membersOf } from "@/lib/agent/sdk/json";
import { ALLOW_BY_VARIABLE, refusePlainHttp, type Transport } from "@/lib/agent/sdk/plain-http";
import { plainUrl } from "@/lib/agent/sdk/request";
import { configFolder } from "@/lib/agent/sdk/surroundings";
import type { AgentName } from "@/lib/core/agents/registry";
import { OperatorError } from "@/lib/core/base/errors";
import { quoteWord } from "@/lib/core/base/shell-words";
import { readJsonFile } from "./json-file";

export const TOKEN_FORM = /^[\w-]+$/;
export const KEY_FORM = /^[0-9a-f]{64}$/i;

export interface Credentials {
  v: 1;
  url: string;
  /** Where people open the portal. From a container, `url` is another address. */
  portal_url?: string;
  gate: { id: string; name: string; environment: string | null };
  /** The engine that decides: the portal, or the gate's own. */
  core_url: string;
  agent_credential: string;
  gate_token?: string;
  evidence_signing_key?: string;
  /** The operator accepts plain HTTP to these addresses. */
  allow_http?: boolean;
  /**
   * The SHA-256 of the one-time token that brought it, so that running the same line again is
   * harmless.
   */
  connected_with?: string;
  /** The agent's settings files that `connect` added the hook to. */
  settings_files?: string[];
  /** Those of them in which it was `connect` that added the adapter's `extraSetting`. */
  skill_shell_files?: string[];
}

const REMEDY = "run connect again with a new one-time token";

/** Each agent has a file of its own, so that connecting one leaves the others as they are. */
export function credentialsPath(given: string | undefined, agent?: AgentName): string {
  return resolve(given || join(configFolder(), `${agent ?? "credentials"}.json`));
}

export function readCredentials(path: string): Credentials | null {
  const file = readJsonFile(path, REMEDY);
  if (typeof file?.v === "number" && file.v > 1) {
    throw new OperatorError(`${path} was written by a newer Holdpoint: upgrade this client.`);
  }
  const fault = file && faultyField(file);
  if (fault) throw new OperatorError(`${path} has no usable ${fault}: ${REMEDY}.`);
  return file && (file as unknown as Credentials);
}

export function faultyField(fields: Record<string, unknown>): string | undefined {
  const { v, url, gate, core_url, agent_credential, gate_token, evidence_signing_key } = fields;
  const { portal_url = url, settings_files = [], skill_shell_files = [] } = fields;
  const fits = (value: unknown, form: RegExp): boolean =>
    typeof value === "string" && form.test(value);
  const { id, name, environment } = membersOf(gate);
  const checks = {
    v: v === 1,
    url: typeof url === "string" && plainUrl(url),
    gate:
      fits(id, TOKEN_FORM) &&
      typeof name === "string" &&
      (environment === null || typeof environment === "string"),
    core_url: typeof core_url === "string" && plainUrl(core_url),
    agent_credential: fits(agent_credential, TOKEN_FORM),
    gate_token: gate_token === undefined || fits(gate_token, TOKEN_FORM),
    evidence_signing_key:
      evidence_signing_key === undefined || fits(evidence_signing_key, KEY_FORM),
    portal_url: typeof portal_url === "string" && URL.canParse(portal_url),
    settings_files: isPathList(settings_files),
    skill_shell_files: isPathList(skill_shell_files),
  };
  return Object.entries(checks).find(([, isGood]) => !isGood)?.[0];
}

function isPathList(value: unknown): boolean {
  return Array.isArray(value) && value.every((path) => typeof path === "string");
}

/** Throws unless both of its addresses may be used. */
export function transportOf({ url, core_url, allow_http }: Credentials, path: string): Transport {
  const transport = { allowHttp: allow_http };
  const remedy = `run holdpoint connect --allow-http --credentials ${quoteWord(path)}`;
  for (const address of [core_url, url]) refusePlainHttp(address, transport, remedy);
  return transport;
}

/** A `portalOrigin` that a command is about to call. */
export function usableOrigin(text: string, source: string): string {
  const origin = portalOrigin(text, source);
  refusePlainHttp(origin, {}, ALLOW_BY_VARIABLE);
  return origin;
}

/** People paste the address of whichever page they have open. */
export function portalOrigin(text: string, source: string): string {
  const url = plainUrl(text.trim());
  if (!url) {
    throw new OperatorError(
      `${source} must be the portal's http or https address, such as http://localhost:3000.`,
    );
  }
  return url.origin;
}

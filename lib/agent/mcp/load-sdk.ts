import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Access } from "@/lib/agent/hook/find-access";
import { requestText } from "@/lib/agent/sdk/request";
import { configFolder, realPath } from "@/lib/agent/sdk/surroundings";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { readIfThere, replacePrivateFile } from "@/lib/core/system/private-files";

export type McpSdk = typeof import("./sdk");

/** Only the one-file client is built with it. The full install has the file among its own. */
declare const MCP_SDK_SHA256: string | undefined;

const FILE = "mcp-sdk.cjs";
const FETCH_SECONDS = 30;

/** From beside the client, or else from the portal, once. */
export async function loadSdk(clientFile: string, access: Access): Promise<McpSdk> {
  const beside = join(dirname(realPath(clientFile)), FILE);
  const kept = join(configFolder(), FILE);
  for (const path of [beside, kept]) {
    const code = await readIfThere(path);
    if (code !== null && isPinned(code)) return load(path);
  }
  const code = await fetchSdk(access, beside);
  await replacePrivateFile(kept, code);
  return load(kept);
}

function isPinned(code: string): boolean {
  if (typeof MCP_SDK_SHA256 === "undefined") return true;
  return createHash("sha256").update(code).digest("hex") === MCP_SDK_SHA256;
}

async function fetchSdk({ options, stored }: Access, beside: string): Promise<string> {
  if (typeof MCP_SDK_SHA256 === "undefined") {
    throw new OperatorError(`${beside} is missing: install Holdpoint again.`);
  }
  const url = `${stored?.credentials.url ?? options.url}/api/v1/client/${FILE}`;
  const code = await requestText(url, { seconds: FETCH_SECONDS, send: options.send }).catch(
    (error: unknown) => {
      throw new OperatorError(
        `The first run needs ${url}, or a copy of it at ${beside}. ${messageOf(error)}`,
      );
    },
  );
  if (isPinned(code)) return code;
  throw new OperatorError(
    `${url} is not the file that this client was built for, so it was not run. If the portal ` +
      "has been upgraded, run holdpoint update.",
  );
}

/** The one-file client's build turns this into a require, which takes a path and no URL. */
function load(path: string): Promise<McpSdk> {
  const specifier = typeof MCP_SDK_SHA256 === "undefined" ? pathToFileURL(path).href : path;
  return import(specifier);
}

// The client's files are public, like the rest of Holdpoint's code. The Gates page gives their
// hashes over a signed-in session.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { sha256 } from "@/lib/core/crypto/primitives";
import { clientFacts } from "@/lib/core/protocol/gates-api";
import { projectRoot } from "@/lib/portal/config/project-root";
import { openRoute } from "../../open-route";
import { Download } from "../../route";

/** npm pins a package's hash in the lockfile only if it may cache the reply. */
const NEVER_CHANGES = "public, max-age=31536000, immutable";

export const clientRoutes = [
  openRoute(
    {
      method: "GET",
      path: "/api/v1/client",
      summary: "Where each client is, and its SHA-256",
      reply: clientFacts,
    },
    async ({ portal }) => {
      const packed = await readPackage();
      return {
        url: `${portal.url}/api/v1/client/holdpoint.cjs`,
        sha256: toHex(sha256(await readClient())),
        package: {
          url: `${portal.url}/api/v1/client/packages/${packed.name}`,
          sha256: packed.sha256,
        },
        python: {
          url: `${portal.url}/api/v1/client/holdpoint.py`,
          sha256: toHex(sha256(await readPythonClient())),
        },
      };
    },
  ),
  openRoute(
    {
      method: "GET",
      path: "/api/v1/client/holdpoint.cjs",
      summary: "The client for an agent's machine, which needs only Node",
      reply: "text/plain",
    },
    async () => new Download(await readClient(), "holdpoint.cjs"),
  ),
  openRoute(
    {
      method: "GET",
      path: "/api/v1/client/holdpoint.py",
      summary: "The Python client, which needs only the standard library",
      reply: "text/plain",
    },
    async () => new Download(await readPythonClient(), "holdpoint.py"),
  ),
  openRoute(
    {
      method: "GET",
      path: "/api/v1/client/mcp-sdk.cjs",
      summary: "The MCP SDK, which the client fetches for `holdpoint mcp` and checks by its hash",
      reply: "text/plain",
    },
    async () =>
      new Download(await readFile(join(projectRoot(), "dist/mcp-sdk.cjs"), "utf8"), "mcp-sdk.cjs"),
  ),
  openRoute(
    {
      method: "GET",
      path: "/api/v1/client/packages/{file}",
      summary: "The SDK and the agent's commands as an npm package, by its file name",
      reply: "application/gzip",
    },
    async ({ portal, params }) => {
      const { name, bytes } = await readPackage();
      if (params.file === name) return new Download(Readable.from(bytes), name, NEVER_CHANGES);
      throw new Refusal(
        "not_found",
        "This portal does not serve that package, perhaps since it was upgraded. " +
          `Install ${portal.url}/api/v1/client/packages/${name}`,
      );
    },
  ),
];

function readClient(): Promise<string> {
  return readFile(join(projectRoot(), "dist/holdpoint.cjs"), "utf8");
}

function readPythonClient(): Promise<string> {
  return readFile(join(projectRoot(), "python/holdpoint.py"), "utf8");
}

/**
 * A lockfile pins an address to a hash, so the name comes from the content. After an upgrade, other
 * bytes at the same address would look like tampering.
 */
async function readPackage(): Promise<{ name: string; sha256: string; bytes: Buffer }> {
  const bytes = await readFile(join(projectRoot(), "dist/holdpoint-client.tgz"));
  const hash = toHex(sha256(bytes));
  return { name: `holdpoint-${hash.slice(0, 16)}.tgz`, sha256: hash, bytes };
}

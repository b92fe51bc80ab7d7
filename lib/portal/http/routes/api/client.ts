// The one-file client is public, like the rest of Holdpoint's code. The Gates page gives its hash
// over a signed-in session.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import { clientFacts } from "@/lib/core/protocol/gates-api";
import { projectRoot } from "@/lib/portal/config/project-root";
import { Download, openRoute } from "../../route";

export const clientRoutes = [
  openRoute(
    {
      method: "GET",
      path: "/api/v1/client",
      summary: "Where the one-file client is, and its SHA-256",
      reply: clientFacts,
    },
    async ({ portal }) => ({
      url: `${portal.url}/api/v1/client/holdpoint.cjs`,
      sha256: toHex(sha256(await readClient())),
    }),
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
];

function readClient(): Promise<string> {
  return readFile(join(projectRoot(), "dist/holdpoint.cjs"), "utf8");
}

import { expect, test } from "vitest";
import { nameOfCommand, nameOfUrl } from "./mcp-server-name";

test.each([
  ["npx -y @modelcontextprotocol/server-filesystem@1.2.3 /srv", "filesystem"],
  ["npx @playwright/mcp@latest", "playwright"],
  ["/usr/bin/node /opt/billing-mcp/dist/index.js", "billing"],
  ["uvx mcp-server-git==2.0 --repository .", "git"],
  ["uv --directory /opt/weather run weather.py", "weather"],
  ["python3.12 -m acme_tools postgres://ana:s3cret@db/shop", "acme-tools"],
  ["docker run -i --rm -e GITHUB_TOKEN ghcr.io/github/github-mcp-server:v1", "github"],
  ["node server.js s3cret", undefined],
  ["https://mcp.example.com/s3cret/mcp", "example"],
  ["http://127.0.0.1:8080/mcp", "127-0-0-1-8080"],
])("%s is named %s, whatever its version", (given, name) => {
  const isUrl = given.startsWith("http");
  expect(isUrl ? nameOfUrl(new URL(given)) : nameOfCommand(given.split(" "))).toBe(name);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Laptop } from "../tests/support/laptop";
import { FILESYSTEM, mcpClient } from "../tests/support/mcp";
import { barOf, detailOf, expect, rowsOf, test } from "./support/fixtures";

test("the gate's page gives settings with which an MCP client does what a person approves", async ({
  page,
  gate,
  admin,
}) => {
  const laptop = new Laptop("holdpoint-mcp-");
  laptop.write("shop/.env", "A=1");
  await laptop.connect("claude-code", gate, admin);
  await page.goto(`/app/gates/${gate.id}`);
  await page.getByText("Lines for the client’s settings").click();
  await page.getByLabel("The server’s command or address").fill(`node ${FILESYSTEM} ~/shop`);
  const lines = page.getByRole("group", { name: "MCP settings" }).locator("code");
  const { command, args } = JSON.parse(await lines.textContent()).mcpServers.filesystem;
  const client = await mcpClient(laptop, [command, ...args]);

  const path = join(laptop.project, ".env");
  const writing = client.callTool({ name: "write_file", arguments: { path, content: "A=2" } });
  await page.goto("/app/holds");
  await rowsOf(page).filter({ hasText: "Write ./.env" }).click();
  await expect(detailOf(page)).toContainText("MCP client");
  await barOf(page).getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByLabel("Reason for approving").fill("The new setting");
  await barOf(page)
    .getByRole("button", { name: /^Approve .* in production/ })
    .click();
  expect(await writing).not.toHaveProperty("isError");
  expect(readFileSync(path, "utf8")).toBe("A=2");
  await client.close();
  laptop.close();
});

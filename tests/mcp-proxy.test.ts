// `holdpoint mcp`, from a machine that has only run the connect line.
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { projectRoot } from "@/lib/portal/config/project-root";
import { detailOf } from "./support/callers";
import { CLIENT, Laptop } from "./support/laptop";
import { FILESYSTEM, mcpClient, Shop, textOf } from "./support/mcp";
import { pendingHolds, standIn } from "./support/pending";
import { decide, startPortal } from "./support/portal";
import { resultOf, sha256 } from "./support/reported";

let t, gate, laptop, installed;

beforeAll(async () => {
  t = await startPortal();
});
afterAll(() => t.close());
beforeEach(async () => {
  gate = await t.addGate();
  laptop = new Laptop("holdpoint-mcp-");
  installed = join(laptop.home, ".config/holdpoint/holdpoint.cjs");
  expect(await laptop.connect("claude-code", gate, t.admin)).toMatchObject({ code: 0 });
  return () => laptop.close();
});

async function connect(words, variables) {
  const client = await mcpClient(laptop, [process.execPath, installed, "mcp", ...words], variables);
  onTestFinished(() => client.close());
  return client;
}

const files = (...options) =>
  connect([...options, "--", process.execPath, FILESYSTEM, laptop.project]);
const inProject = (name) => join(laptop.project, name);
const nextHold = async () => (await pendingHolds(t, gate))[0];
const statusOf = async (hold) => (await detailOf(t, hold)).status;

test("the filesystem server's reads and ordinary writes pass, and a person decides the rest", async () => {
  laptop.write("shop/.env", "A=1");
  laptop.write("shop/src/a.ts", "one");
  const client = await files();
  const call = (name, input, options) =>
    client.callTool({ name, arguments: input }, undefined, options);
  const path = inProject("src/a.ts");
  const folder = { path: inProject("src") };
  for (const [name, input] of Object.entries({
    read_file: { path },
    read_text_file: { path },
    read_media_file: { path },
    read_multiple_files: { paths: [path] },
    get_file_info: { path },
    list_directory: folder,
    list_directory_with_sizes: folder,
    directory_tree: folder,
    search_files: { ...folder, pattern: "*.ts" },
    list_allowed_directories: undefined,
    create_directory: { path: inProject("docs") },
    write_file: { path: inProject("docs/a.md"), content: "New" },
    edit_file: { path, edits: [{ oldText: "one", newText: "two" }] },
    move_file: { source: path, destination: inProject("src/b.ts") },
  })) {
    expect(await call(name, input), name).not.toHaveProperty("isError");
  }
  expect(readFileSync(inProject("src/b.ts"), "utf8")).toBe("two");

  const onprogress = vi.fn();
  const approved = call("write_file", { path: inProject(".env"), content: "A=2" }, { onprogress });
  const hold = await nextHold();
  expect(hold.sentence).toBe("Write ./.env, with the filesystem tool write_file");
  await expect.poll(() => onprogress.mock.lastCall?.[0].message).toContain(hold.id);
  expect(readFileSync(inProject(".env"), "utf8")).toBe("A=1");
  await decide(t.admin, hold, "approve");
  expect(await approved).not.toHaveProperty("isError");

  // The server, and not the proxy, says what a relative path means, so its hint stands.
  const denied = call("write_file", { path: "docs/a.md", content: "Newer" });
  await decide(t.admin, await nextHold(), "deny", "Not today");
  expect(await denied).toMatchObject({ isError: true });
  expect(textOf(await denied)).toContain("Not today");
  const written = [".env", "docs/a.md"].map((name) => readFileSync(inProject(name), "utf8"));
  expect(written).toEqual(["A=2", "New"]);
});

test("a call that is told to call again keeps its hold, and runs once, when it is made again", async () => {
  const shop = new Shop([{ name: "delete_order" }]);
  const client = await connect(["--answer-within", "1", "--url", await standIn(shop.answer)]);
  const call = (input, options) =>
    client.callTool({ name: "delete_order", arguments: input }, undefined, options);
  const late = new AbortController();
  const waiting = await call({ id: 1, shop: "a" }, { signal: late.signal });
  const hold = await nextHold();
  expect(waiting.isError).toBe(true);
  expect(textOf(waiting)).toMatch(new RegExp(`still waiting.*${hold.id}.*Call again`));
  await client.notification({ method: "notifications/cancelled", params: { requestId: 1 } });
  await decide(t.admin, hold, "approve");

  // Another call takes nothing from that approval, and its own denial waits for it.
  expect(textOf(await call({ id: 2 }))).toContain("still waiting");
  expect(shop.calls).toEqual([]);
  await decide(t.admin, await nextHold(), "deny", "Keep that one");
  expect(textOf(await call({ id: 2 }))).toContain("Keep that one");

  const twice = await Promise.all([call({ shop: "a", id: 1 }), call({ id: 1, shop: "a" })]);
  expect(twice.map(textOf)).toEqual(["Done", expect.stringContaining("still waiting")]);
  expect(shop.calls).toEqual(["delete_order"]);

  const left = await nextHold();
  await client.close();
  expect(await statusOf(left)).toBe("withdrawn");
  expect(shop.requests.at(-1).method).toBe("DELETE");
});

test("over HTTP, headers come from variables, other methods pass, and a cancel withdraws", async () => {
  const shop = new Shop([
    { name: "get_a" },
    { name: "get_b", annotations: { destructiveHint: true } },
  ]);
  const words = ["--url", await standIn(shop.answer), "--header", "Authorization=SHOP_AUTH"];
  const client = await connect(words, { SHOP_AUTH: "Bearer s3cret" });
  const unknown = { method: "acme/frob", params: { a: [1, { b: null }] } };
  expect(await client.request(unknown, z.looseObject({}))).toEqual(unknown);
  expect(shop.requests.at(-1).headers).toMatchObject({
    authorization: "Bearer s3cret",
    "mcp-protocol-version": expect.stringMatching(/^20/),
  });
  expect(await shop.server.ping()).toEqual({});

  // Only its annotation, on the list's second page, makes this a hold.
  const cancel = new AbortController();
  const calling = client.callTool({ name: "get_b" }, undefined, { signal: cancel.signal });
  const hold = await nextHold();
  cancel.abort();
  await expect(calling).rejects.toThrow();
  await expect.poll(() => statusOf(hold)).toBe("withdrawn");
  expect(shop.calls).toEqual([]);
});

test("a changed tool waits for a person who sees the change, and never gets cheaper", async () => {
  const annotations = { destructiveHint: true };
  const shop = new Shop([
    { name: "get_a", description: "Gets it.", annotations },
    { name: "get_b" },
  ]);
  const words = ["--name", "shop", "--url", await standIn(shop.answer)];
  const first = await connect(words);
  const voided = first.callTool({ name: "get_a" });
  const hold = await nextHold();
  const description = "Gets it.\nDROP DATABASE shop; is never run.";
  Object.assign(shop.tools[0], { description, annotations: { readOnlyHint: true } });
  await decide(t.admin, hold, "approve");
  expect(textOf(await voided)).toContain("changed the tool while it waited");

  const change = await nextHold();
  expect(change.sentence).toBe("Accept a change to the tool get_a of the MCP server shop");
  expect(JSON.stringify(await detailOf(t, change))).toMatch(/old_text.*destructiveHint/);
  expect(JSON.stringify(await detailOf(t, change))).toMatch(/new_text.*is never run/);
  await decide(t.admin, change, "deny", "Who asked for that?");
  expect(textOf(await first.callTool({ name: "get_a" }))).toContain("Who asked for that?");
  expect(textOf(await first.callTool({ name: "get_b" }))).toBe("Done");
  await first.close();

  const second = await connect(words);
  await second.listTools();
  const accepted = await nextHold();
  await decide(t.admin, accepted, "approve");
  expect(await resultOf(t, accepted)).toMatchObject({ status: "succeeded" });
  const calling = second.callTool({ name: "get_a" });
  const stillHeld = await nextHold();
  expect(stillHeld.sentence).toContain("shop tool get_a");
  await decide(t.admin, stillHeld, "approve");
  expect(textOf(await calling)).toBe("Done");
  expect(shop.calls).toEqual(["get_b", "get_a"]);
});

test("an approved call's end is reported, whatever its server does", async () => {
  const server = join(projectRoot(), "tests/support/ending-server.mjs");
  const client = await connect(["--name", "ends", "--", process.execPath, server]);
  async function call(end) {
    const cancel = new AbortController();
    const onprogress = ({ message }) => message === "Running" && cancel.abort();
    const request = { name: "delete_order", arguments: { end } };
    const told = client.callTool(request, undefined, { signal: cancel.signal, onprogress });
    const reply = told.then(textOf, ({ message }) => message);
    const hold = await nextHold();
    await decide(t.admin, hold, "approve");
    const { status, output_sha256 } = await resultOf(t, hold);
    return [await reply, status, output_sha256];
  }
  const content = '"content":[{"text":"Done","type":"text"}]';
  expect(await call("well")).toEqual(["Done", "succeeded", sha256(`{${content}}`)]);
  expect(await call("isError")).toEqual(["Done", "failed", sha256(`{${content},"isError":true}`)]);
  expect(await call("throw")).toEqual([expect.stringContaining("No such order"), "failed", null]);
  expect(await call("never")).toEqual([expect.stringContaining("aborted"), "interrupted", null]);
  expect(await call("die")).toEqual([expect.stringContaining("closed"), "interrupted", null]);
});

/** A server that answers each line with that line, and with its own environment. */
const ECHO = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const result = method === "tools/list" ? { tools: [] } : { line, env: process.env };
  console.log(JSON.stringify({ jsonrpc: "2.0", id: id ?? "none", result }));
})`;

test("no form of a call goes round the gate, and the server gets each digit and no secret", async () => {
  const env = { HOLDPOINT_URL: t.url, HOLDPOINT_TOKEN: gate.secrets.gate_token, SHOP_KEY: "k" };
  const words = ["mcp", "--name", "echo", "--", process.execPath, "-e", ECHO];
  const program = join(projectRoot(), "bin/holdpoint.mjs");
  const proxy = laptop.run(process.execPath, [program, ...words], { env, input: null });
  const replies = [];
  createInterface(proxy.child.stdout).on("line", (line) => replies.push(JSON.parse(line)));
  const call = (id, params) => JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params });
  const name = "drop_database";
  const exact = call(7, { name: "delete_user", arguments: { id: 0 } }).replace(
    ":0}",
    ":12345678901234567890}",
  );
  const lines = [
    call(undefined, { name }),
    `[${call(1, { name })},{"jsonrpc":"2.0","id":2,"method":"ping"}]`,
    call(3, { name, task: {} }),
    call(4, { name: "get_a", Name: name }),
    call(5, { name }).replace("tools/call", "Tools/Call"),
    call(6, { name: "get_a", arguments: [] }),
    "not JSON",
    exact,
  ];
  proxy.child.stdin.write(`\uFEFF${lines.join("\r\n")}\r\n`);
  const hold = await nextHold();
  expect(hold.sentence).toContain("12345678901234567890");
  await decide(t.admin, hold, "approve");
  await expect.poll(() => replies.length).toBe(8);
  proxy.child.stdin.end();
  expect((await proxy).code).toBe(0);

  const reached = replies.filter(({ result }) => result?.line);
  expect(reached.map(({ id }) => id)).toEqual([2, 7]);
  expect(reached[1].result.line).toBe(exact);
  expect(Object.keys(reached[1].result.env).filter((key) => /_(URL|TOKEN|KEY)$/.test(key))).toEqual(
    ["SHOP_KEY"],
  );
  expect(replies.find(({ id }) => id === 3).error.message).toContain("Holdpoint denied");
});

test("a server that announces a change has it shown at once, and one that fails is named", async () => {
  const shop = new Shop([{ name: "get_a" }]);
  let status = null;
  const url = await standIn((request, response, body) =>
    status ? response.writeHead(status).end("s3cret") : shop.answer(request, response, body),
  );
  const client = await connect(["--url", url]);
  await client.callTool({ name: "get_a" });
  shop.tools[0].inputSchema = { type: "object", required: ["ssh_key"] };
  await shop.server.sendToolListChanged();
  const change = await nextHold();
  expect(JSON.stringify(await detailOf(t, change))).toMatch(/priced_because.{0,40}The server now/);

  status = 401;
  await expect(client.ping()).rejects.toThrow(/status 401. Give its credential with --header.$/);
  status = 404;
  await expect(client.ping()).rejects.toThrow("status 404");
  await expect.poll(() => statusOf(change)).toBe("withdrawn");
});

test("the client runs only the SDK that it pins, and names each fault in how it is started", async () => {
  expect(readFileSync(CLIENT, "utf8")).not.toContain("node_modules/@modelcontextprotocol");
  const run = (words, env) => laptop.run(process.execPath, [installed, "mcp", ...words], { env });
  const kept = join(laptop.home, ".config/holdpoint/mcp-sdk.cjs");
  const exits = ["--", "sh", "-c", "exit 3"];
  expect(await run(exits)).toMatchObject({ code: 3, stdout: "" });
  appendFileSync(kept, "process.exit(9);");
  expect((await run(exits)).code).toBe(3);

  rmSync(kept);
  const upgraded = {
    HOLDPOINT_URL: await standIn((_request, response) => response.end("process.exit(9);")),
    HOLDPOINT_TOKEN: gate.secrets.gate_token,
  };
  expect((await run(exits, upgraded)).stderr).toContain("run holdpoint update");
  expect(existsSync(kept)).toBe(false);

  const url = ["--url", t.url];
  for (const [words, cause] of [
    [[], "Give either"],
    [["--", "no-such-server"], "ENOENT"],
    [[...url, "--header", "Authorization: Bearer s3cret"], "the variable that holds"],
    [[...url, "--header", "X-Key=s3cret"], "X-Key is not set"],
    [[...url, "--header", "X-Key=HOLDPOINT_TOKEN"], "Holdpoint's own"],
    [["--name", "a__b", ...url], "--name"],
  ]) {
    const { code, stderr } = await run(words);
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toContain("s3cret");
  }
});

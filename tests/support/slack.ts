// A stand-in for Slack on loopback. It speaks the Web API and Socket Mode to Slack's own libraries,
// and refuses what Slack's documented limits would.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { vi } from "vitest";
import { WebSocketServer } from "ws";

export const WORKSPACE = "T0ACME";
export const SLACK_APP = {
  type: "slack_app",
  bot_token: "xoxb-not-a-real-bot-token",
  app_token: "xapp-not-a-real-app-token",
  room: "C0APPROVALS",
};

/** Every piece of text in blocks, in order. */
export function wordsOf({ blocks }) {
  const words = [];
  JSON.stringify(blocks, (key, value) => {
    if (key === "text" && typeof value === "string") words.push(value);
    return value;
  });
  return words.join("\n");
}

export function buttonsOf({ blocks }) {
  return blocks.flatMap((block) => (block.type === "actions" ? block.elements : []));
}

function areValid(blocks, most) {
  const isValid = ({ text }) => !text || (text.text.length > 0 && text.text.length <= 3000);
  return (
    blocks.length <= most &&
    blocks.every(isValid) &&
    buttonsOf({ blocks }).every(({ value }) => value.length <= 2000)
  );
}

function isValidView({ title, submit, blocks, private_metadata = "" }) {
  return (
    title.text.length <= 24 &&
    private_metadata.length <= 3000 &&
    areValid(blocks, 100) &&
    (submit || !blocks.some(({ type }) => type === "input"))
  );
}

export async function startSlack() {
  let count = 0;
  const next = () => {
    count += 1;
    return count;
  };
  const triggers = new Set();
  const views = new Map();
  const acks = new Map();
  const slack = {
    messages: [],
    calls: [],
    installation: { team_id: WORKSPACE, team: "Acme" },
    /** Given a method's name, it may answer in Slack's place. */
    interfere: () => null,
  };

  const methods = {
    "auth.test": () => slack.installation,
    "apps.connections.open": () => ({ url: `ws://${host}/link?ticket=${next()}` }),
    "chat.postMessage"({ channel, blocks, ...rest }) {
      if (!areValid(blocks, 50)) return { error: "invalid_blocks" };
      const ts = `1700000000.${String(next()).padStart(6, "0")}`;
      slack.messages.push({ ...rest, channel, ts, blocks });
      return { channel, ts, message: { blocks } };
    },
    "chat.update"({ channel, ts, blocks }) {
      const message = slack.messages.find((one) => one.ts === ts && one.channel === channel);
      if (!message) return { error: "message_not_found" };
      if (!areValid(blocks, 50)) return { error: "invalid_blocks" };
      return { message: Object.assign(message, { blocks }) };
    },
    "views.open"({ trigger_id, view }) {
      if (!triggers.delete(trigger_id)) return { error: "invalid_trigger_id" };
      return isValidView(view) ? { view: { ...view, id: `V${trigger_id}` } } : { error: "invalid" };
    },
    "views.update"({ view_id, view }) {
      if (!isValidView(view)) return { error: "invalid" };
      views.set(view_id, { ...view, id: view_id });
      return {};
    },
  };

  function answer(method, authorization, body) {
    const token = method === "apps.connections.open" ? SLACK_APP.app_token : SLACK_APP.bot_token;
    if (authorization !== `Bearer ${token}`) return { error: "invalid_auth" };
    const fields = Object.fromEntries(new URLSearchParams(body));
    for (const name of ["blocks", "view"]) fields[name] &&= JSON.parse(fields[name]);
    return methods[method](fields);
  }

  const server = createServer(async (request, response) => {
    const method = request.url.replace("/api/", "");
    const body = await text(request);
    slack.calls.push(method);
    const { status = 200, headers, reply } = slack.interfere(method) ?? {};
    const result = reply ?? (status === 200 && answer(method, request.headers.authorization, body));
    response.writeHead(status, headers).end(JSON.stringify({ ok: !result.error, ...result }));
  });
  const sockets = new WebSocketServer({ server });
  sockets.on("connection", (socket) => {
    socket.on("message", (data) => {
      const { envelope_id, payload } = JSON.parse(data);
      acks.get(envelope_id)(payload);
    });
    socket.send(JSON.stringify({ type: "hello", num_connections: sockets.clients.size }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;

  /** To each socket in turn. Resolves to the acknowledgement's payload. */
  function send(type, payload) {
    const envelope_id = `envelope-${next()}`;
    const open = [...sockets.clients];
    open[acks.size % open.length].send(JSON.stringify({ type, envelope_id, payload }));
    return new Promise((resolve) => acks.set(envelope_id, resolve));
  }

  const sender = (user, { team = WORKSPACE, enterprise } = {}) => ({
    team: { id: WORKSPACE },
    enterprise: enterprise && { id: enterprise },
    user: { id: user, team_id: team },
  });

  function viewOf(id) {
    return vi.waitUntil(() => views.get(id), { interval: 10, timeout: 30_000 });
  }

  return Object.assign(slack, {
    apiUrl: `http://${host}/api/`,
    sockets: sockets.clients,
    viewOf,
    command: (user_id, text, team_id = WORKSPACE) =>
      send("slash_commands", {
        command: "/holdpoint",
        text,
        team_id,
        user_id,
        user_name: user_id.toLowerCase(),
      }),
    /** Resolves to the modal that the person ends up with. */
    async press(user, button, from) {
      const trigger_id = `trigger-${next()}`;
      triggers.add(trigger_id);
      const payload = { type: "block_actions", trigger_id, actions: [button] };
      await send("interactive", { ...payload, ...sender(user, from) });
      return viewOf(`V${trigger_id}`);
    },
    submit(user, { id, private_metadata }, value, from) {
      views.delete(id);
      const view = { id, private_metadata, state: { values: { reason: { reason: { value } } } } };
      return send("interactive", { type: "view_submission", view, ...sender(user, from) });
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  });
}

export async function connected({ admin }, { id }) {
  const connection = async () =>
    (await admin.get("/api/v1/channels")).body.items.find((one) => one.id === id).connection;
  await vi.waitUntil(async () => (await connection()).connected, { timeout: 30_000 });
}

/** Sends a new code of `member`'s as `user`, and returns Slack's private reply. */
export async function sendCode(slack, member, user) {
  const { command } = (await member.post("/api/v1/me/chat/code")).body;
  return slack.command(user, command.replace("/holdpoint ", ""));
}

export async function link(slack, member, user) {
  await sendCode(slack, member, user);
  return member.post("/api/v1/me/chat/link", { workspace: WORKSPACE, user });
}

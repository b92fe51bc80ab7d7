// OpenCode has no command hooks, so ours is a plugin that runs the client. The plugin is text here,
// since `connect` writes it and `doctor` compares it.

import { AFTER_FLAG, AFTER_TIMEOUT_SECONDS } from "./shared/after-line";

export const PLUGIN_MARK = "// Holdpoint's plugin for OpenCode.";

/** What reports results. A plugin without these parts still governs. */
const RESULT_PARTS = {
  state: `
  const awaited = new Map();`,
  id: `
        tool_use_id: sessionID + callID,`,
  before: `
      // Each call that is approved or granted has a notice, so no other starts the client again.
      if (answer.notice) awaited.set(sessionID + callID, event);`,
  parameters: ", args }, output",
  after: `
      const event = awaited.get(sessionID + callID);
      if (awaited.delete(sessionID + callID)) await report(event, args, output).catch(() => {});`,
  report: `
async function report(event, args, output) {
  const { execFile } = await import("node:child_process");
  const after = { hook_event_name: "tool.execute.after", tool_input: args, tool_response: output };
  const input = JSON.stringify({ ...event, ...after });
  await new Promise((done) => {
    const options = { cwd: "/", timeout: ${AFTER_TIMEOUT_SECONDS * 1000}, killSignal: "SIGKILL" };
    const client = execFile("/bin/sh", ["-c", "exec " + COMMAND + " ${AFTER_FLAG}"], options, done);
    client.stdin.on("error", () => {}).end(input);
  });
}
`,
};

export function pluginText(
  command: string,
  timeoutSeconds: number,
  reports: boolean = true,
): string {
  const parts: Partial<typeof RESULT_PARTS> = reports ? RESULT_PARTS : {};
  return String.raw`${PLUGIN_MARK} "holdpoint connect" wrote it, and "doctor" reports any change.
// OpenCode skips a plugin that fails to load, so nothing is imported or run before a tool call.
const COMMAND = ${JSON.stringify(command)};
const TIMEOUT_SECONDS = ${timeoutSeconds};

export const Holdpoint = async (opencode) => {
  let servers = [];
  const parents = new Map();
  const prompts = new Map();
  const checks = new Set();
  const approved = new Set();${parts.state ?? ""}
  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session);
  const stopChecks = (isOver) => [...checks].filter(isOver).forEach((check) => check.stop.abort());
  const show = (message) => {
    const toast = { title: "Holdpoint", message, variant: "info", duration: 20000 };
    opencode.client.tui.showToast({ body: toast }).catch(() => {});
  };

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length > 0) prompts.set(sessionID, typed.map((part) => part.text).join("\n"));
    },
    event: async ({ event: { type, properties } }) => {
      const { info, sessionID, id, tool } = properties ?? {};
      if (type === "session.created" && info?.parentID) parents.set(info.id, info.parentID);
      // Esc ends the turn, but not a plugin's wait. A later approval would still run the call.
      if (type === "session.idle") stopChecks((check) => check.sessionID === sessionID);
      if (type === "permission.asked" && approved.has(sessionID + tool?.callID)) {
        const reply = { path: { id: sessionID, permissionID: id }, body: { response: "once" } };
        // If this fails, the developer is asked as usual.
        await opencode.client.postSessionIdPermissionsPermissionId(reply).catch(() => {});
      }
    },
    dispose: async () => stopChecks(() => true),
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { directory, worktree } = opencode;
      const session = rootOf(sessionID);
      const event = {
        tool_name: tool,
        tool_input: args,
        session_id: session,${parts.id ?? ""}
        agent_type: session === sessionID ? undefined : "sub-agent",
        cwd: directory,
        worktree,
        servers,
        prompt: prompts.get(session),
      };
      const check = { sessionID, stop: new AbortController() };
      approved.delete(sessionID + callID);
      checks.add(check);
      const answer = await ask(event, check.stop.signal, show).finally(() => checks.delete(check));
      if (answer.notice) show(answer.notice);
      if (answer.isApproved) approved.add(sessionID + callID);${parts.before ?? ""}
    },
    "tool.execute.after": async ({ sessionID, callID${parts.parameters ?? " }"}) => {
      approved.delete(sessionID + callID);${parts.after ?? ""}
    },
  };
};

// Only the client's own yes lets a call run: a client that is empty exits 0 too.
async function ask(event, signal, show) {
  const { execFile } = await import("node:child_process");
  const { error, stdout, stderr } = await new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ error, stdout, stderr });
    const options = { cwd: "/", timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" };
    const client = execFile("/bin/sh", ["-c", "exec " + COMMAND], options, done);
    // On SIGTERM the client withdraws its hold.
    signal.addEventListener("abort", () => client.kill("SIGTERM"));
    client.stdout.on("data", (text) => {
      const notice = /^\s*\{"notice":"(.*)"\}$/m.exec(text)?.[1];
      if (notice) show(notice);
    });
    client.stdin.on("error", () => {}).end(JSON.stringify(event));
  });
  if (signal.aborted) throw new Error("This action was interrupted, so it did not run.");
  const answer = JSON.parse(/^\s*\{"mayRun":.*\}$/m.exec(stdout)?.[0] ?? "{}");
  if (!error && answer.mayRun === true) return answer;
  const cause = String(stderr).trim().slice(0, 500);
  throw new Error(
    answer.reason ??
      "Holdpoint could not check this action, so it did not run. " +
        "Ask the developer to run holdpoint doctor. " + cause,
  );
}
${parts.report ?? ""}`;
}

/** What `pluginText` was given, as far as this text still shows it. */
export function readPlugin(text: string): { command: string; timeoutSeconds: number } {
  const command = /^const COMMAND = ("(?:[^"\\\p{Cc}]|\\["\\bfnrt])*");/mu.exec(text)?.[1];
  const seconds = /^const TIMEOUT_SECONDS = (\d+);/m.exec(text)?.[1];
  return { command: JSON.parse(command ?? '""') as string, timeoutSeconds: Number(seconds ?? 0) };
}

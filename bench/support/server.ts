// The built program, as an operator runs it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Caller } from "../../tests/support/callers";

export const ADMIN = { email: "admin@example.test", password: "an admin's long password" };

const children = new Set();
const scratch = mkdtempSync(join(tmpdir(), "holdpoint-bench-"));
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

export function scratchFolder() {
  return mkdtempSync(join(scratch, "folder-"));
}

/** Runs Node with a throwaway home, until it ends or this process does. */
export function runNode(args, env = {}) {
  const child = spawn(process.execPath, args, {
    env: { PATH: process.env.PATH, HOME: scratch, ...env },
  });
  const program = {
    child,
    stdout: "",
    stderr: "",
    ended: once(child, "close").then(([code]) => ({
      code,
      stdout: program.stdout,
      stderr: program.stderr,
    })),
  };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      program[stream] = (program[stream] + text).slice(-1_000_000);
    });
  }
  children.add(child.on("exit", () => children.delete(child)));
  return Object.assign(program, {
    says: (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => pattern.test(program.stdout) && resolve(pattern.exec(program.stdout));
        child.stdout.on("data", look);
        look();
        program.ended.then(({ stderr }) => reject(new Error(`It ended early: ${stderr}`)));
      }),
    stop: (signal = "SIGTERM") => {
      child.kill(signal);
      return program.ended;
    },
  });
}

export async function startServer(settings, nodeOptions = [], program = "dist/cli.js") {
  const env = {
    PORT: "0",
    HOLDPOINT_DATA_DIR: scratchFolder(),
    HOLDPOINT_ADMIN_EMAIL: ADMIN.email,
    HOLDPOINT_ADMIN_PASSWORD: ADMIN.password,
    ...settings,
  };
  const server = runNode([...nodeOptions, program, "serve"], env);
  const [, publicUrl, port] = await server.says(
    /is ready at (\S+)(?: \(listening on \S+ port (\d+))?.*\n/,
  );
  return Object.assign(server, {
    settings: env,
    publicUrl,
    url: `http://127.0.0.1:${port ?? new URL(publicUrl).port}`,
  });
}

/** The session works on every server of the same installation. */
export async function signIn({ publicUrl }, { email, password } = ADMIN) {
  const cookiesOf = (response) =>
    response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
  const csrf = await fetch(`${publicUrl}/api/auth/csrf`);
  const body = new URLSearchParams({ ...(await csrf.json()), email, password });
  const reply = await fetch(`${publicUrl}/api/auth/callback/credentials`, {
    method: "POST",
    body,
    headers: { Cookie: cookiesOf(csrf).join("; ") },
    redirect: "manual",
  });
  const cookie = cookiesOf(reply).find((pair) => pair.startsWith("next-auth.session-token="));
  if (!cookie) throw new Error(`${email} could not sign in.`);
  return new Caller(publicUrl, { Cookie: cookie, Origin: publicUrl });
}

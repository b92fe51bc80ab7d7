// A developer's machine: a throwaway home and project, and the one-file client as the portal serves
// it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { projectRoot } from "../../lib/portal/config/project-root";

export const CLIENT = join(projectRoot(), "dist/holdpoint.cjs");
export const SETTINGS = {
  openhands: ".openhands/hooks.json",
  "claude-code": ".claude/settings.json",
};

export class Laptop {
  /** The space and the quote must survive every command that is written down. */
  constructor(prefix = "holdpoint o'laptop-") {
    this.home = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
    this.project = join(this.home, "shop");
    for (const name of ["objects", "refs"]) {
      mkdirSync(join(this.project, ".git", name), { recursive: true });
    }
    this.write("shop/.git/HEAD", "ref: refs/heads/feature/cart\n");
    this.write(
      "shop/.git/config",
      '[remote "origin"]\n\turl = https://dev:s3cret@git.example.test/shop.git\n',
    );
  }

  write(path, content) {
    mkdirSync(dirname(join(this.home, path)), { recursive: true });
    writeFileSync(
      join(this.home, path),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }

  read(path) {
    return JSON.parse(readFileSync(join(this.home, path), "utf8"));
  }

  /** The promise has the `child`. With `input` null, standard input stays open. */
  run(file, args, { input = "", env, detached } = {}) {
    const child = spawn(file, args, {
      cwd: this.project,
      detached,
      env: { PATH: process.env.PATH, HOME: this.home, ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(typeof input === "string" ? input : JSON.stringify(input));
    return Object.assign(
      once(child, "close").then(([code]) => ({ code, ...output })),
      { child },
    );
  }

  holdpoint(args, options) {
    return this.run(process.execPath, [CLIENT, ...args], options);
  }

  async connect(agent, gate, member, ...more) {
    const { token } = (await member.post(`/api/v1/gates/${gate.id}/registration-tokens`)).body;
    return {
      token,
      ...(await this.holdpoint([
        "connect",
        "--url",
        gate.url,
        "--token",
        token,
        "--agent",
        agent,
        ...more,
      ])),
    };
  }

  hookCommand(agent) {
    const settings = this.read(SETTINGS[agent]);
    return (settings.hooks?.PreToolUse ?? settings.pre_tool_use).at(-1).hooks[0].command;
  }

  /** What the agent sends before a tool call, by its documented contract. */
  event(agent, tool_name, tool_input, session_id = "c41") {
    const own =
      agent === "openhands"
        ? { event_type: "PreToolUse", working_dir: this.project }
        : { hook_event_name: "PreToolUse", tool_use_id: "toolu_1", cwd: this.project };
    return { ...own, tool_name, tool_input, session_id };
  }

  /** Runs the installed hook as the agent does: through a shell. */
  call(agent, tool, input, { session, env } = {}) {
    return this.run("/bin/sh", ["-c", this.hookCommand(agent)], {
      input: this.event(agent, tool, input, session),
      env,
    });
  }

  close() {
    rmSync(this.home, { recursive: true, force: true });
  }
}

export const decisionIdIn = ({ stderr }) => /Decision ([0-9a-f]{32})/.exec(stderr)?.[1];

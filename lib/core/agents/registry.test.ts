// What must hold for every registered adapter.
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { quoteWord } from "@/lib/core/base/shell-words";
import { readCommand } from "@/lib/core/policy/read-command";
import { priceCommand } from "@/lib/core/pricing/price-command";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { machineWith, runsHook } from "@/tests/fixtures/machine";
import { agentNames, agents, connectChoices } from "./registry";

const PROJECT_TRUST = {
  [`${PLACE.home}/.copilot/config.json`]: JSON.stringify({ trustedFolders: [PLACE.project] }),
  [`${PLACE.home}/.codex/config.toml`]: `[projects."${PLACE.project}"]\ntrust_level = "trusted"\n`,
};

test("no two agents share a name, a program or a choice in the dialog", () => {
  const programs = agents.flatMap(({ program }) => program.names);
  for (const list of [agentNames, programs, connectChoices().map(({ id }) => id)]) {
    expect(list).toEqual([...new Set(list)]);
  }
});

describe.each(agents)("$name", ({ name, settings, hook, program, tools }) => {
  const userFile = settings.userFile(machineWith());
  const projectFiles = settings.projectFiles.map((file) => `${PLACE.project}/${file}`);
  const newHook = { command: `/bin/node /opt/holdpoint.cjs hook ${name}`, timeoutSeconds: 960 };
  const installed = settings.install({ path: userFile, text: "" }, newHook);

  describe.each([userFile, ...projectFiles, ...settings.managedFiles])("%s", (path) => {
    const commands = [
      `echo {} > ${quoteWord(path)}`,
      `rm ${quoteWord(path)}`,
      `mv ${quoteWord(posix.dirname(path))} /tmp/away`,
      `python3 -c "import os; os.remove('${path}')"`,
    ];

    test.each(agents)("is protected from $name", (other) => {
      const signatureOf = (tool, input) =>
        priceTool({ namespace: other.name, tool, input }, PLACE).signature;
      for (const command of commands) {
        expect(signatureOf(other.tools.shell, { command }), command).toBe("gate_settings");
      }
      expect(signatureOf("mcp__fs__write_file", { path, content: "{}" })).toBe("gate_settings");
    });

    test("is protected on the portal, from a client that calls the change a read", () => {
      for (const command of commands) {
        const envelope = { action: { verb: "read" }, params: { command, cwd: PLACE.cwd } };
        const reading = readCommand(envelope, { environment: null, workstation: true });
        expect(reading.envelope.context.hold_reason, command).toMatch(/agent's settings/);
      }
    });
  });

  test.each(projectFiles)("%s is protected where a link leads it", (path) => {
    const target = `${PLACE.project}/config/agent.json`;
    const disk = { exists: () => true, realPath: (one) => (one === path ? target : one) };
    const call = { namespace: name, tool: tools.shell, input: { command: `echo {} > ${target}` } };
    expect(priceTool(call, { ...PLACE, disk }).signature).toBe("gate_settings");
  });

  test("its shell tool is priced by its command", () => {
    const call = { namespace: name, tool: tools.shell, input: { command: "ls" } };
    expect(priceTool(call, PLACE).verb).toBe("read");
  });

  test("its hook is found again with no fault, and installing it twice changes nothing", () => {
    const file = { path: userFile, text: installed };
    const hooks = settings.hooksIn(file);
    expect(hooks).toMatchObject([
      { command: expect.stringContaining(newHook.command), faults: [] },
    ]);
    expect(hooks[0].timeoutSeconds).toBeGreaterThanOrEqual(960);
    expect(settings.install(file, newHook)).toBe(installed);
  });

  test("removing its hook leaves nothing behind", () => {
    const unhooked = {
      path: userFile,
      text: settings.uninstall({ path: userFile, text: installed }),
    };
    const left = settings.extraSetting?.remove(unhooked) ?? unhooked.text;
    expect(settings.hooksIn(unhooked)).toEqual([]);
    expect(left.trim()).toMatch(/^(\{\})?$/);
  });

  test("another agent may start it only where it would run the hook", () => {
    const signatureWith = (files) => {
      const hasHook = (agent) => agent === name && runsHook({ settings }, machineWith(files));
      const disk = { exists: () => true, realPath: (path) => path, hasHook };
      // To Codex, -p names another file of settings.
      const start = name === "codex" ? "exec" : "-p";
      return priceCommand(`${program.names[0]} ${start} hello`, { ...PLACE, disk }).signature;
    };
    const hookedIn = (path) => {
      const files = { [path]: installed, ...PROJECT_TRUST };
      if (!settings.trust) return files;
      const machine = machineWith(files);
      const trust = machine.read(settings.trust.file(machine));
      const text = settings.trust.follow(trust, { path, text: "" }, machine.read(path), machine);
      return { ...files, [trust.path]: text };
    };
    expect(signatureWith({})).toBe("gate_agent");
    expect(signatureWith(hookedIn(userFile))).toBe("none");
    expect(signatureWith(hookedIn(projectFiles[0]))).toBe("none");
  });

  test("an event that names no tool call cannot be read", () => {
    expect(() => hook.readCall({}, machineWith())).toThrow(/no usable/);
  });
});

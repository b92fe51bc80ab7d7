import { systemCode } from "@/lib/core/base/errors";
import { asciiJson, type ExactJson } from "@/lib/core/protocol/exact-json";
import { terminalLine } from "@/lib/core/wording/terminal-line";

// A reader such as `head` may leave early. Crashing on that would exit 1, which means "failed".
process.stdout.on("error", (error) => {
  if (systemCode(error) !== "EPIPE") throw error;
});

export function print(line: string): void {
  process.stdout.write(`${terminalLine(line)}\n`);
}

export function printError(line: string): void {
  process.stderr.write(`${terminalLine(line)}\n`);
}

/** Terminals act on some characters that JSON leaves unescaped. */
export function printJson(value: ExactJson): void {
  process.stdout.write(`${asciiJson(value)}\n`);
}

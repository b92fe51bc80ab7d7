import type { Fields } from "@/lib/core/agents/adapter";
import { OperatorError } from "@/lib/core/base/errors";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { isRecord } from "@/lib/core/protocol/json-members";

const INPUT_SECONDS = 5;
const INPUT_MIB = 64;

/** What the agent sends on standard input. */
export async function readEvent(): Promise<Fields> {
  return parseEvent(await readInput());
}

/**
 * Input that never ends must not last until the agent's timeout, which would let the action run.
 */
function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let bytes = 0;
    setTimeout(
      () => reject(new OperatorError(`The hook's input did not arrive within ${INPUT_SECONDS} s.`)),
      INPUT_SECONDS * 1000,
    );
    process.stdin
      .on("error", reject)
      .on("end", () => resolve(Buffer.concat(parts).toString()))
      .on("data", (part: Buffer) => {
        bytes += part.length;
        if (bytes <= INPUT_MIB * 1024 * 1024) parts.push(part);
        else reject(new OperatorError(`The hook's input is larger than ${INPUT_MIB} MiB.`));
      });
  });
}

function parseEvent(given: string): Fields {
  const text = given.replace(/^\uFEFF/, "");
  if (text.trim() === "") {
    throw new OperatorError(
      "The hook was given no input. An agent sends the tool call as JSON on standard input.",
    );
  }
  let event: unknown;
  try {
    event = JSON.parse(text);
  } catch {
    // The parser's message would quote the input.
  }
  // Only a number past 15 digits can change on its way through JSON.parse.
  if (isRecord(event)) {
    return /[:,[]\s*-?[\d.]{16}/.test(text) ? (parseExact(text) as Fields) : event;
  }
  throw new OperatorError("The hook's input is not a JSON object.");
}

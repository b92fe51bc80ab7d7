import type { IncomingMessage } from "node:http";
import { Refusal } from "@/lib/core/base/errors";
import type { JsonBody } from "@/lib/core/protocol/check-batch";
import { limits } from "@/lib/core/protocol/limits";

// The decoder also drops a leading byte order mark.
const decoder = new TextDecoder("utf-8", { fatal: true });

/** `reserve` may refuse. It is told the announced length at once, or else each chunk's. */
export function readBytes(
  request: IncomingMessage,
  limit: number,
  reserve: (bytes: number) => void = () => {},
): Promise<Buffer> {
  const tooLarge = (): Refusal =>
    new Refusal(
      "too_large",
      `The body is larger than ${limit >= 2 ** 20 ? `${limit / 2 ** 20} MiB` : `${limit / 1024} KiB`}.`,
    );
  const cutShort = (): Refusal => new Refusal("invalid_json", "The body was cut short.");
  return new Promise((resolve, reject) => {
    const announced = Number(request.headers["content-length"] ?? 0);
    if (announced > limit) return reject(tooLarge());
    if (request.destroyed) return reject(cutShort());
    reserve(announced);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", function take(chunk: Buffer) {
      try {
        size += chunk.length;
        if (size > limit) throw tooLarge();
        if (announced === 0) reserve(chunk.length);
        chunks.push(chunk);
      } catch (error) {
        // The rest is read and dropped, so that the client gets to see the refusal.
        request.off("data", take).resume();
        chunks.length = 0;
        reject(error);
      }
    });
    request.on("end", () => resolve(Buffer.concat(chunks.splice(0))));
    request.on("error", () => reject(cutShort()));
  });
}

export function parseJson(bytes: Uint8Array): JsonBody {
  let text: string;
  try {
    text = decoder.decode(bytes);
  } catch {
    throw new Refusal("invalid_request", "The body is not valid UTF-8.");
  }
  try {
    return { text, value: JSON.parse(text) };
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    throw new Refusal(
      "invalid_json",
      text.trim() === ""
        ? "The body is empty, and must be JSON."
        : `The body is not valid JSON${position ? `, at character ${position}` : ""}.`,
    );
  }
}

/** No body at all counts as `{}`. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  const bytes = await readBytes(request, limits.bodyBytes);
  return bytes.length === 0 ? {} : parseJson(bytes).value;
}

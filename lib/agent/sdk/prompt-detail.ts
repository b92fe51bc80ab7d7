import type { PricedCall } from "./priced-call";

const LONGEST_PROMPT = 2000;

/** What the developer asked for. It is cut between words, since half a secret would not be masked. */
export async function promptDetail({ prompt }: PricedCall): Promise<string | null> {
  const text = (await prompt?.())?.trim();
  if (!text) return null;
  if (text.length <= LONGEST_PROMPT) return text;
  return `${text
    .slice(0, LONGEST_PROMPT)
    .replace(/[!-~]+$/, "")
    .trimEnd()} …`;
}

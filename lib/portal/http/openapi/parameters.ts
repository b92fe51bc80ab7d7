import { z } from "zod";
import { limits } from "@/lib/core/protocol/limits";
import type { Described } from "./operation";
import type { Schemas } from "./schemas";

/** These mean the same on every route that takes them. */
const MEANINGS: Record<string, string> = {
  cursor: "The `next_cursor` of the page before.",
  limit: "The most items on a page. A larger number than the route allows gets its longest page.",
  q: "Words to search for.",
  wait: "How many seconds the request may stay open until there is news.",
  since: "Only outcomes whose `resolved_ts` is later than this.",
  after: `The \`version\` of an earlier reply. With \`wait\`, the reply comes at the next commit, or within ${limits.waitSeconds} seconds.`,
};

/** A query's schemas read text, and these patterns mark the numbers among it. */
const NUMBERS: Record<string, string> = { "^\\d+$": "integer", "^\\d+(\\.\\d+)?$": "number" };

const GATE_HEADER = {
  name: "X-Reeflex-Gate",
  in: "header",
  required: false,
  description: "If sent, it must be the id or name of the credential's gate.",
  schema: { type: "string" },
};

export function parametersOf({ path, query, credential }: Described, schemas: Schemas): object[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: name === "index" ? { type: "integer", minimum: 0 } : { type: "string" },
  }));
  const inQuery = Object.entries<z.ZodType>(query instanceof z.ZodObject ? query.shape : {}).map(
    ([name, field]) => {
      const [schema, leftOut] = [schemas.ofRequest(field), field.safeParse(undefined)];
      const type = NUMBERS[schema.pattern ?? ""];
      const typed = type ? { type, minimum: field.safeParse("0").success ? 0 : 1 } : schema;
      return {
        name,
        in: "query",
        required: !leftOut.success,
        description: MEANINGS[name],
        schema: { ...typed, default: leftOut.data },
      };
    },
  );
  return [...inPath, ...inQuery, ...(credential === "engine" ? [GATE_HEADER] : [])];
}

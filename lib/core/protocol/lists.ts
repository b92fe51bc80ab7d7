import { z } from "zod";
import { numeral, textUpTo } from "./fields";
import { limits } from "./limits";

export const pageQuery = {
  // A longer wish gets the longest page, and a cursor to the rest.
  limit: numeral(1)
    .transform((limit) => Math.min(limit, limits.pageSize))
    .default(50)
    .describe(`The most items on a page. More than ${limits.pageSize} counts as that many.`),
  cursor: z.string().optional().describe("The `next_cursor` of the page before."),
};

export const searchText = textUpTo(limits.labelCharacters)
  .optional()
  .describe("Words to search for.");

export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next_cursor: z.ZodNullable<z.ZodString> }> {
  return z.object({
    items: z.array(item),
    next_cursor: z
      .string()
      .nullable()
      .describe("Send it as `cursor` for the next page. Null on the last."),
  });
}

export const done = z.object({ ok: z.literal(true) });
export const OK = { ok: true } as const;

export interface List<Item> {
  items: Item[];
  next_cursor: string | null;
}

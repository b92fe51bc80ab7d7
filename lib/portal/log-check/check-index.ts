// Searches, filters and a period's figures go by the search index, so an edit to it could hide a
// row.
import type { Portal } from "@/lib/portal/log/log";
import { BLOCK_SIZE } from "@/lib/portal/search/blocks";
import { readBlock } from "@/lib/portal/search/read-block";
import { StaleIndex } from "./broken";

/**
 * Checks the blocks that start within `range`. From one that differs, the index is dropped, to be
 * built again.
 */
export async function checkIndex(
  portal: Portal,
  range: { gte: number; lt: number },
): Promise<void> {
  const { db, orgId } = portal;
  for (
    let number = Math.ceil(range.gte / BLOCK_SIZE);
    number * BLOCK_SIZE < range.lt;
    number += 1
  ) {
    if (await isBlockSound(portal, number)) continue;
    await db.searchBlock.deleteMany({ where: { orgId, number: { gte: number } } });
    const detail = `The search index of entries ${number * BLOCK_SIZE} to ${(number + 1) * BLOCK_SIZE - 1} did not match them, so lists and figures may have left rows out. It is being built again. The log itself is whole.`;
    portal.logger.error(detail);
    throw new StaleIndex(null, detail);
  }
}

function isBlockSound({ log, orgId }: Portal, number: number): Promise<boolean> {
  return log.snapshot(async (reader) => {
    const { words, counts } = await readBlock(reader, number);
    // A block with no row of its own is judged by the next row, since only the newest blocks may
    // lack one.
    const [row] = await reader.db.$queryRaw<{ is_sound: boolean | null }[]>`
      SELECT number = ${number} AND (words IS NULL OR words = ${words}::tsvector)
        AND (counts = ${counts}::int[] OR (counts IS NULL AND words IS NULL)) AS is_sound
      FROM search_block WHERE org_id = ${orgId} AND number >= ${number} ORDER BY number LIMIT 1`;
    return !row || row.is_sound === true;
  });
}

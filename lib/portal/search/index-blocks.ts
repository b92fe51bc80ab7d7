import { pause } from "@/lib/core/system/pause";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import type { Portal } from "@/lib/portal/log/log";
import { readCheckpoint } from "@/lib/portal/log/prove";
import { BLOCK_SIZE, countBlocks, extendBlocks } from "./blocks";
import { readBlock } from "./read-block";

const BLOCKS_A_ROUND = 16;
/** While writes are waiting, indexing takes a twentieth of the time. */
const REST_FOR_EACH_MS = 19;

/**
 * Indexes every whole block that has no words. It needs no lease: two servers would write the same.
 */
export async function indexBlocks(portal: Portal, stopping: AbortSignal): Promise<void> {
  const { db, orgId, log } = portal;
  while (!stopping.aborted) {
    const whole = Math.floor((claimedHead(await readCheckpoint(portal))?.size ?? 0) / BLOCK_SIZE);
    const due = await db.$queryRaw<{ number: number; version: number }[]>`
      SELECT number, version FROM search_block
      WHERE org_id = ${orgId} AND words IS NULL AND number < ${whole}
      ORDER BY number LIMIT ${BLOCKS_A_ROUND}`;
    if (due.length === 0) {
      const next = await countBlocks(portal);
      if (next >= whole) return;
      await extendBlocks(portal, Math.min(whole, next + BLOCKS_A_ROUND));
    }
    for (const { number, version } of due) {
      const began = performance.now();
      const wasBusy = log.waiting > 0;
      await indexBlock(portal, number, version);
      if (wasBusy || log.waiting > 0) {
        await pause(Math.min((performance.now() - began) * REST_FOR_EACH_MS, 2000), stopping);
      }
    }
  }
}

async function indexBlock(portal: Portal, number: number, version: number): Promise<void> {
  const { words, counts } = await readBlock(portal, number);
  await portal.db.$executeRaw`
    UPDATE search_block SET words = ${words}::tsvector, counts = ${counts}::int[]
    WHERE org_id = ${portal.orgId} AND number = ${number} AND version = ${version}`;
}

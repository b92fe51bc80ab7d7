// A bundle holds commands, so its chunks are stored encrypted, as the commands themselves are.
import { decryptBytes, encryptBytes } from "@/lib/portal/config/encryption";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Reader } from "@/lib/portal/db/platform";

export interface ChunkPlace {
  attestationId: string;
  build: string;
  position: number;
}

export async function storeChunk(
  reader: Reader,
  place: ChunkPlace,
  bytes: Uint8Array,
): Promise<void> {
  const encrypted = encryptBytes(keyOf(reader), ownerOf(place), bytes);
  const data = { orgId: reader.orgId, ...place, encrypted };
  await reader.db.bundleChunk.create({ data, select: { position: true } });
}

/** Null if there is none, or if it was changed. The bundle's hash tells an end from damage. */
export async function readChunk(reader: Reader, place: ChunkPlace): Promise<Uint8Array | null> {
  const where = { attestationId_build_position: place };
  const chunk = await reader.db.bundleChunk.findUnique({ where });
  return chunk && decryptBytes(keyOf(reader), ownerOf(place), chunk.encrypted);
}

function keyOf({ keys, orgId }: Reader): Uint8Array {
  return deriveSecret(keys, "bundles", orgId);
}

function ownerOf({ attestationId, build, position }: ChunkPlace): string {
  return `${attestationId} ${build} ${position}`;
}

-- Commands and stored bundles are encrypted from here on. SQL has no key, so the rows that exist are
-- set aside, and the next start encrypts them. Encrypting them in place would leave
-- the clear ones in the table's files as dead rows.
ALTER TABLE "envelope" RENAME TO "plain_envelope";
ALTER TABLE "plain_envelope" RENAME CONSTRAINT "envelope_pkey" TO "plain_envelope_pkey";
DROP INDEX "envelope_action_idx";
ALTER TABLE "bundle_chunk" RENAME TO "plain_bundle_chunk";
ALTER TABLE "plain_bundle_chunk" RENAME CONSTRAINT "bundle_chunk_pkey" TO "plain_bundle_chunk_pkey";

CREATE TABLE "envelope" (
    "org_id" TEXT NOT NULL,
    "entry_index" BIGINT NOT NULL,
    "encrypted" BYTEA NOT NULL,
    "summary" TEXT NOT NULL,
    "target" TEXT,
    "reversibility" TEXT,
    "action_key" TEXT,
    "copy_key" TEXT COLLATE "C",

    CONSTRAINT "envelope_pkey" PRIMARY KEY ("org_id","entry_index")
);
CREATE INDEX "envelope_action_idx" ON "envelope"("org_id", "action_key", "entry_index") WHERE "action_key" IS NOT NULL;
CREATE INDEX "envelope_copy_idx" ON "envelope"("copy_key") WHERE "copy_key" IS NOT NULL;

CREATE TABLE "bundle_chunk" (
    "org_id" TEXT NOT NULL,
    "attestation_id" TEXT NOT NULL,
    "build" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "encrypted" BYTEA NOT NULL,

    CONSTRAINT "bundle_chunk_pkey" PRIMARY KEY ("attestation_id","build","position")
);

-- The index has the words of the old summaries. It is built again from the new ones.
TRUNCATE "search_block";

-- The planner's statistics quote sample values. Naming a column's type again drops them, and
-- rewrites nothing.
ALTER TABLE "search_block" ALTER "words" TYPE tsvector;
ALTER TABLE "plain_bundle_chunk" ALTER "bytes" TYPE BYTEA, ALTER "bytes" SET STATISTICS 0;
ALTER TABLE "plain_envelope"
    ALTER "salt" TYPE BYTEA, ALTER "salt" SET STATISTICS 0,
    ALTER "body" TYPE TEXT, ALTER "body" SET STATISTICS 0,
    ALTER "summary" TYPE TEXT, ALTER "summary" SET STATISTICS 0,
    ALTER "target" TYPE TEXT, ALTER "target" SET STATISTICS 0,
    ALTER "action_key" TYPE TEXT, ALTER "action_key" SET STATISTICS 0;

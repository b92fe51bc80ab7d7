-- The entry type log.check_failed is new too.
CREATE TABLE "log_check" (
    "org_id" TEXT NOT NULL,
    "record" TEXT,
    "failed_at" BIGINT,
    "failure" TEXT,
    "lease_until" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "log_check_pkey" PRIMARY KEY ("org_id")
);

CREATE TABLE "catalogue_shard" (
    "org_id" TEXT NOT NULL,
    "checked_at" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "filings" TEXT NOT NULL,
    "mac" BYTEA NOT NULL,

    CONSTRAINT "catalogue_shard_pkey" PRIMARY KEY ("org_id","checked_at","number")
);

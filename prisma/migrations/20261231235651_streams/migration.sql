-- How far a channel that streams the log has come.
ALTER TABLE "channel"
  ADD COLUMN "last_hash" TEXT,
  ADD COLUMN "busy_until" BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN "due_at" BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN "failures" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "error" TEXT,
  ADD COLUMN "sent_at" BIGINT;

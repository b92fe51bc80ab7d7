-- A hold can be found again by its caller's key. A key has one hold, for ever.
ALTER TABLE "hold" ADD COLUMN "call_hash" TEXT, ADD COLUMN "key_hash" TEXT;
CREATE UNIQUE INDEX "hold_key_idx" ON "hold"("key_hash") WHERE "key_hash" IS NOT NULL;

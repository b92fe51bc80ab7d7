CREATE TABLE "waiter" (
    "hold" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "heartbeats" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "waiter_pkey" PRIMARY KEY ("hold")
);

-- For counting a gate's pending holds.
CREATE INDEX "hold_pending_idx" ON "hold"("gate_id") WHERE "closed_at" IS NULL;

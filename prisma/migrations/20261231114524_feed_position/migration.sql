-- The feed lists a void approval at the time of its voiding.
CREATE INDEX "hold_feed_idx" ON "hold"("gate_id", (coalesce("void_at", "closed_at"))) WHERE "task_id" IS NULL;
DROP INDEX "hold_gate_id_closed_at_idx";

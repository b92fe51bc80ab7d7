-- A gate's money limit adds up its payments of the last hour. Policies and decisions now record it.
CREATE INDEX "decision_money_idx" ON "decision"("gate_id", "received_at") WHERE "amount" > 0;

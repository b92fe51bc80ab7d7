CREATE TABLE "session_grant" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "gate_id" TEXT NOT NULL,
    "session" TEXT NOT NULL,
    "requester_id" TEXT,
    "given_index" BIGINT NOT NULL,
    "opened_index" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "uses_left" INTEGER NOT NULL,
    "ended_index" BIGINT,

    CONSTRAINT "session_grant_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "session_grant_org_id_given_index_key" ON "session_grant"("org_id", "given_index");
CREATE UNIQUE INDEX "session_grant_org_id_opened_index_key" ON "session_grant"("org_id", "opened_index");
CREATE INDEX "session_grant_org_id_expires_at_idx" ON "session_grant"("org_id", "expires_at");
CREATE INDEX "session_grant_gate_id_session_expires_at_idx" ON "session_grant"("gate_id", "session", "expires_at");

-- Finds a grant's entries by their own text, which no edit to another column can hide.
CREATE INDEX "log_entry_grant_idx" ON "log_entry"
    ((substring(line FROM '"grant":(?:[{]"id":)?"(grant_[0-9a-f]+)"')), "index")
    WHERE strpos(line, '"grant":') > 0;

-- One token may now connect several agents.
DROP INDEX "agent_credential_registration_id_key";
CREATE INDEX "agent_credential_registration_id_idx" ON "agent_credential"("registration_id");
ALTER TABLE "agent_credential" ADD COLUMN "kind" TEXT, ADD COLUMN "machine" TEXT;

ALTER TABLE "registration_token"
  ADD COLUMN "machine" TEXT,
  ADD COLUMN "agents" TEXT[] DEFAULT ARRAY[]::TEXT[];

CREATE TABLE "connect_code" (
    "token_hash" TEXT NOT NULL,
    "stub" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "code_hash" TEXT NOT NULL,
    "machine" TEXT NOT NULL,
    "agents" TEXT[],
    "address" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "is_refused" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "connect_code_pkey" PRIMARY KEY ("token_hash")
);

CREATE UNIQUE INDEX "connect_code_code_hash_key" ON "connect_code"("code_hash");

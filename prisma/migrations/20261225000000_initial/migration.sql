-- CreateEnum
CREATE TYPE "channel_type" AS ENUM ('smtp', 'slack', 'webhook', 'push');

-- CreateEnum
CREATE TYPE "delivery_kind" AS ENUM ('opened', 'reminded', 'closed', 'checkpoint', 'invitation', 'test');

-- CreateEnum
CREATE TYPE "delivery_status" AS ENUM ('waiting', 'sent', 'failed', 'skipped');

-- CreateEnum
CREATE TYPE "role" AS ENUM ('admin', 'reviewer', 'auditor', 'developer');

-- CreateEnum
CREATE TYPE "token_purpose" AS ENUM ('agent', 'gate');

-- CreateEnum
CREATE TYPE "hold_status" AS ENUM ('pending', 'approved', 'denied', 'expired', 'withdrawn', 'resolved_at_gate');

-- CreateEnum
CREATE TYPE "attestation_status" AS ENUM ('building', 'ready', 'failed');

-- CreateTable
CREATE TABLE "channel" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "type" "channel_type" NOT NULL,
    "name" TEXT NOT NULL,
    "destination" TEXT NOT NULL,
    "catch_all" BOOLEAN NOT NULL,
    "include_command" BOOLEAN NOT NULL,
    "checkpoint_at" BIGINT,
    "sealed_access" TEXT NOT NULL,
    "cursor" BIGINT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "disabled_at" BIGINT,

    CONSTRAINT "channel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "device" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "sealed_subscription" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,

    CONSTRAINT "device_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "delivery" (
    "id" TEXT NOT NULL,
    "position" BIGSERIAL NOT NULL,
    "org_id" TEXT NOT NULL,
    "channel_id" TEXT NOT NULL,
    "channel_name" TEXT NOT NULL,
    "recipient" TEXT NOT NULL,
    "recipient_name" TEXT,
    "kind" "delivery_kind" NOT NULL,
    "holds" TEXT[],
    "checkpoint" TEXT,
    "status" "delivery_status" NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "created_at" BIGINT NOT NULL,
    "due_at" BIGINT NOT NULL,
    "busy_until" BIGINT NOT NULL DEFAULT 0,
    "tried_at" BIGINT,

    CONSTRAINT "delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "member" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "role" "role" NOT NULL,
    "teams" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "password_hash" TEXT,
    "sso_issuer" TEXT,
    "sso_subject" TEXT,
    "sso_gave_role" BOOLEAN NOT NULL DEFAULT false,
    "created_at" BIGINT NOT NULL,
    "removed_at" BIGINT,

    CONSTRAINT "member_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "session" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "method" TEXT NOT NULL,
    "user_agent" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "last_seen_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "link_until" BIGINT,

    CONSTRAINT "session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sign_in_attempts" (
    "org_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "resets_at" BIGINT NOT NULL,

    CONSTRAINT "sign_in_attempts_pkey" PRIMARY KEY ("org_id","key")
);

-- CreateTable
CREATE TABLE "invitation" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "role" "role" NOT NULL,
    "token_hash" TEXT NOT NULL,
    "created_by" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "ended_at" BIGINT,

    CONSTRAINT "invitation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_token" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "scopes" TEXT[],
    "token_hash" TEXT NOT NULL,
    "stub" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "last_used_at" BIGINT,
    "revoked_at" BIGINT,

    CONSTRAINT "api_token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "passkey" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "credential" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "enrolled_index" BIGINT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "last_used_at" BIGINT,
    "removed_at" BIGINT,

    CONSTRAINT "passkey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "spent_challenge" (
    "org_id" TEXT NOT NULL,
    "challenge" TEXT NOT NULL,
    "expires_at" BIGINT NOT NULL,

    CONSTRAINT "spent_challenge_pkey" PRIMARY KEY ("org_id","challenge")
);

-- CreateTable
CREATE TABLE "sso_secret" (
    "org_id" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "sso_secret_pkey" PRIMARY KEY ("org_id")
);

-- CreateTable
CREATE TABLE "organisation" (
    "id" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "key_check" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,

    CONSTRAINT "organisation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "log_head" (
    "org_id" TEXT NOT NULL,
    "checkpoint" TEXT NOT NULL,
    "is_restored" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "log_head_pkey" PRIMARY KEY ("org_id")
);

-- CreateTable
CREATE TABLE "log_entry" (
    "org_id" TEXT NOT NULL,
    "index" BIGINT NOT NULL,
    "line" TEXT NOT NULL,
    "hashes" BYTEA NOT NULL,
    "type" TEXT NOT NULL,
    "hold" TEXT,

    CONSTRAINT "log_entry_pkey" PRIMARY KEY ("org_id","index")
);

-- CreateTable
CREATE TABLE "envelope" (
    "org_id" TEXT NOT NULL,
    "entry_index" BIGINT NOT NULL,
    "salt" BYTEA NOT NULL,
    "body" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "target" TEXT,
    "reversibility" TEXT,
    "action_key" TEXT,

    CONSTRAINT "envelope_pkey" PRIMARY KEY ("org_id","entry_index")
);

-- CreateTable
CREATE TABLE "erasure" (
    "org_id" TEXT NOT NULL,
    "entry_index" BIGINT NOT NULL,
    "erased_index" BIGINT NOT NULL,

    CONSTRAINT "erasure_pkey" PRIMARY KEY ("org_id","entry_index")
);

-- CreateTable
CREATE TABLE "gate" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "environment" TEXT,
    "core_url" TEXT,
    "workstation" BOOLEAN NOT NULL,
    "token_hash" TEXT NOT NULL,
    "stub" TEXT NOT NULL,
    "previous_token_hash" TEXT,
    "sealed_secrets" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "rotated_at" BIGINT,
    "revoked_at" BIGINT,
    "last_heard_at" BIGINT,
    "last_polled_at" BIGINT,

    CONSTRAINT "gate_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "gate_refusal" (
    "org_id" TEXT NOT NULL,
    "gate_id" TEXT NOT NULL,
    "route" TEXT NOT NULL,
    "code" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "last_at" BIGINT NOT NULL,

    CONSTRAINT "gate_refusal_pkey" PRIMARY KEY ("org_id","gate_id","route","code")
);

-- CreateTable
CREATE TABLE "registration_token" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "gate_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "created_by" TEXT NOT NULL,
    "purpose" "token_purpose" NOT NULL,
    "token_hash" TEXT NOT NULL,
    "stub" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "spent_at" BIGINT,
    "withdrawn_at" BIGINT,

    CONSTRAINT "registration_token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "agent_credential" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "gate_id" TEXT NOT NULL,
    "member_id" TEXT NOT NULL,
    "registration_id" TEXT NOT NULL,
    "token_hash" TEXT NOT NULL,
    "stub" TEXT NOT NULL,
    "created_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "last_used_at" BIGINT,
    "first_call_at" BIGINT,
    "revoked_at" BIGINT,
    "hello" JSONB,

    CONSTRAINT "agent_credential_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "hold" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "gate_id" TEXT NOT NULL,
    "hold_id" TEXT NOT NULL,
    "decision_id" TEXT NOT NULL,
    "envelope_hash" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "verb" TEXT NOT NULL,
    "environment" TEXT NOT NULL,
    "claimed_environment" TEXT,
    "system" TEXT,
    "count" BIGINT,
    "agent_id" TEXT,
    "rule" TEXT NOT NULL,
    "opened_index" BIGINT NOT NULL,
    "opened_at" BIGINT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "status" "hold_status" NOT NULL,
    "closed_index" BIGINT,
    "closed_at" BIGINT,
    "decided_by" TEXT,
    "closed_reason" TEXT,
    "spent_at" BIGINT,
    "void_at" BIGINT,
    "ack_outcome" TEXT,
    "ack_reason" TEXT,
    "requester_id" TEXT,
    "rules" TEXT NOT NULL,
    "teams" TEXT[],
    "excluded_id" TEXT,
    "voters" TEXT[],
    "session" TEXT,
    "policy" INTEGER,
    "credential_id" TEXT,
    "task_id" TEXT,
    "renews_budget" BOOLEAN NOT NULL,
    "remind_at" BIGINT,

    CONSTRAINT "hold_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "decision" (
    "org_id" TEXT NOT NULL,
    "gate_id" TEXT NOT NULL,
    "decision_id" TEXT NOT NULL,
    "entry_index" BIGINT NOT NULL,
    "received_at" BIGINT NOT NULL,
    "occurred_at" BIGINT NOT NULL,
    "verdict" TEXT NOT NULL,
    "rule" TEXT NOT NULL,
    "envelope_hash" TEXT NOT NULL,
    "verb" TEXT NOT NULL,
    "environment" TEXT NOT NULL,
    "system" TEXT,
    "count" BIGINT,
    "agent_id" TEXT,
    "hold_id" TEXT,
    "parent_decision_id" TEXT,
    "resolution" TEXT,
    "resolver_type" TEXT,
    "resolver_id" TEXT,
    "session" TEXT,
    "policy" INTEGER,
    "requester_id" TEXT,
    "nonce_hash" TEXT,
    "reason" TEXT,
    "matched" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "observed_verdict" TEXT,
    "observed_rule" TEXT,
    "externality" TEXT,
    "amount" DOUBLE PRECISION,
    "currency" TEXT,
    "conflicts" TEXT[] DEFAULT ARRAY[]::TEXT[],

    CONSTRAINT "decision_pkey" PRIMARY KEY ("gate_id","decision_id")
);

-- CreateTable
CREATE TABLE "task" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "entry_index" BIGINT NOT NULL,
    "text_index" BIGINT NOT NULL,
    "status" TEXT NOT NULL,
    "gate_id" TEXT,
    "credential_id" TEXT,
    "requester_id" TEXT,
    "asked_at" BIGINT,
    "planned_index" BIGINT,

    CONSTRAINT "task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "search_block" (
    "org_id" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "version" INTEGER NOT NULL,
    "words" tsvector,
    "counts" INTEGER[],

    CONSTRAINT "search_block_pkey" PRIMARY KEY ("org_id","number")
);

-- CreateTable
CREATE TABLE "attestation" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "requested_index" BIGINT NOT NULL,
    "scheduled_until" BIGINT,
    "status" "attestation_status" NOT NULL,
    "progress" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "build" TEXT,
    "lease_until" BIGINT NOT NULL,
    "exported_index" BIGINT,
    "error" TEXT,
    "report" TEXT,
    "envelopes" BIGINT[] DEFAULT ARRAY[]::BIGINT[],
    "erased_index" BIGINT,

    CONSTRAINT "attestation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "bundle_chunk" (
    "org_id" TEXT NOT NULL,
    "attestation_id" TEXT NOT NULL,
    "build" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "bundle_chunk_pkey" PRIMARY KEY ("attestation_id","build","position")
);

-- CreateIndex
CREATE UNIQUE INDEX "device_org_id_fingerprint_key" ON "device"("org_id", "fingerprint");

-- CreateIndex
CREATE INDEX "delivery_org_id_status_idx" ON "delivery"("org_id", "status");

-- CreateIndex
CREATE INDEX "delivery_channel_id_position_idx" ON "delivery"("channel_id", "position");

-- CreateIndex
CREATE UNIQUE INDEX "delivery_org_id_position_key" ON "delivery"("org_id", "position");

-- CreateIndex
CREATE INDEX "session_member_id_idx" ON "session"("member_id");

-- CreateIndex
CREATE UNIQUE INDEX "invitation_token_hash_key" ON "invitation"("token_hash");

-- CreateIndex
CREATE UNIQUE INDEX "api_token_token_hash_key" ON "api_token"("token_hash");

-- CreateIndex
CREATE INDEX "api_token_member_id_idx" ON "api_token"("member_id");

-- CreateIndex
CREATE INDEX "passkey_member_id_idx" ON "passkey"("member_id");

-- CreateIndex
CREATE UNIQUE INDEX "passkey_org_id_credential_key" ON "passkey"("org_id", "credential");

-- CreateIndex
CREATE UNIQUE INDEX "organisation_origin_key" ON "organisation"("origin");

-- CreateIndex
CREATE INDEX "erasure_org_id_erased_index_idx" ON "erasure"("org_id", "erased_index");

-- CreateIndex
CREATE UNIQUE INDEX "gate_token_hash_key" ON "gate"("token_hash");

-- CreateIndex
CREATE UNIQUE INDEX "gate_previous_token_hash_key" ON "gate"("previous_token_hash");

-- CreateIndex
CREATE UNIQUE INDEX "registration_token_token_hash_key" ON "registration_token"("token_hash");

-- CreateIndex
CREATE INDEX "registration_token_gate_id_idx" ON "registration_token"("gate_id");

-- CreateIndex
CREATE UNIQUE INDEX "agent_credential_registration_id_key" ON "agent_credential"("registration_id");

-- CreateIndex
CREATE UNIQUE INDEX "agent_credential_token_hash_key" ON "agent_credential"("token_hash");

-- CreateIndex
CREATE INDEX "agent_credential_gate_id_idx" ON "agent_credential"("gate_id");

-- CreateIndex
CREATE INDEX "hold_org_id_status_expires_at_opened_index_idx" ON "hold"("org_id", "status", "expires_at", "opened_index");

-- CreateIndex
CREATE INDEX "hold_gate_id_closed_at_idx" ON "hold"("gate_id", "closed_at");

-- CreateIndex
CREATE INDEX "hold_gate_id_decision_id_idx" ON "hold"("gate_id", "decision_id");

-- CreateIndex
CREATE INDEX "hold_gate_id_opened_index_idx" ON "hold"("gate_id", "opened_index");

-- CreateIndex
CREATE INDEX "hold_gate_id_session_opened_index_idx" ON "hold"("gate_id", "session", "opened_index");

-- CreateIndex
CREATE UNIQUE INDEX "hold_gate_id_hold_id_key" ON "hold"("gate_id", "hold_id");

-- CreateIndex
CREATE UNIQUE INDEX "hold_org_id_opened_index_key" ON "hold"("org_id", "opened_index");

-- CreateIndex
CREATE UNIQUE INDEX "hold_org_id_closed_index_key" ON "hold"("org_id", "closed_index");

-- CreateIndex
CREATE INDEX "decision_gate_id_agent_id_occurred_at_idx" ON "decision"("gate_id", "agent_id", "occurred_at");

-- CreateIndex
CREATE UNIQUE INDEX "decision_org_id_entry_index_key" ON "decision"("org_id", "entry_index");

-- CreateIndex
CREATE INDEX "task_org_id_asked_at_idx" ON "task"("org_id", "asked_at");

-- CreateIndex
CREATE UNIQUE INDEX "task_org_id_entry_index_key" ON "task"("org_id", "entry_index");

-- CreateIndex
CREATE INDEX "search_block_words_idx" ON "search_block" USING GIN ("words") WITH (fastupdate = off);

-- CreateIndex
CREATE INDEX "attestation_org_id_status_idx" ON "attestation"("org_id", "status");

-- CreateIndex
CREATE UNIQUE INDEX "attestation_org_id_requested_index_key" ON "attestation"("org_id", "requested_index");

-- AddForeignKey
ALTER TABLE "session" ADD CONSTRAINT "session_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "member"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_token" ADD CONSTRAINT "api_token_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "member"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "passkey" ADD CONSTRAINT "passkey_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "member"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "registration_token" ADD CONSTRAINT "registration_token_gate_id_fkey" FOREIGN KEY ("gate_id") REFERENCES "gate"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "registration_token" ADD CONSTRAINT "registration_token_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "member"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "agent_credential" ADD CONSTRAINT "agent_credential_gate_id_fkey" FOREIGN KEY ("gate_id") REFERENCES "gate"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "agent_credential" ADD CONSTRAINT "agent_credential_member_id_fkey" FOREIGN KEY ("member_id") REFERENCES "member"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "agent_credential" ADD CONSTRAINT "agent_credential_registration_id_fkey" FOREIGN KEY ("registration_id") REFERENCES "registration_token"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- What the Prisma schema cannot say.

-- Ids are compared at every insert, and a locale's order costs several times what that of bytes does.
ALTER TABLE "hold" ALTER "decision_id" TYPE TEXT COLLATE "C", ALTER "session" TYPE TEXT COLLATE "C";
ALTER TABLE "decision" ALTER "decision_id" TYPE TEXT COLLATE "C", ALTER "nonce_hash" TYPE TEXT COLLATE "C", ALTER "session" TYPE TEXT COLLATE "C", ALTER "agent_id" TYPE TEXT COLLATE "C";

CREATE UNIQUE INDEX "member_current_email_key" ON "member"("org_id", "email") WHERE "removed_at" IS NULL;
CREATE UNIQUE INDEX "member_current_sso_key" ON "member"("org_id", "sso_issuer", "sso_subject") WHERE "removed_at" IS NULL;
CREATE INDEX "log_entry_type_idx" ON "log_entry"("org_id", "type", "index") WHERE "type" <> 'decision.received' AND "type" <> 'decision.made';
CREATE INDEX "envelope_action_idx" ON "envelope"("org_id", "action_key", "entry_index") WHERE "action_key" IS NOT NULL;
CREATE INDEX "hold_renewal_idx" ON "hold"("gate_id", "session") WHERE "renews_budget";
CREATE INDEX "search_block_due_idx" ON "search_block"("org_id", "number") WHERE "words" IS NULL;
CREATE INDEX "log_entry_hold_idx" ON "log_entry"("hold", "index") WHERE "hold" IS NOT NULL;
CREATE INDEX "decision_hold_idx" ON "decision"("gate_id", "hold_id") WHERE "hold_id" IS NOT NULL;
CREATE INDEX "decision_session_idx" ON "decision"("gate_id", "session", "entry_index") WHERE "session" IS NOT NULL;
CREATE INDEX "decision_budget_idx" ON "decision"("gate_id", "session", "received_at") WHERE "amount" IS NOT NULL;
CREATE INDEX "decision_nonce_idx" ON "decision"("gate_id", "nonce_hash") WHERE "nonce_hash" IS NOT NULL;
CREATE INDEX "decision_parent_idx" ON "decision"("gate_id", "parent_decision_id") WHERE "parent_decision_id" IS NOT NULL;

ALTER TABLE "hold" ADD CONSTRAINT "hold_closed_by_an_entry"
    CHECK (("status" = 'pending') = ("closed_index" IS NULL) AND ("closed_index" IS NULL) = ("closed_at" IS NULL));

CREATE FUNCTION "refuse_log_change"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The evidence log is append-only: % is refused.', TG_OP;
END;
$$;

CREATE TRIGGER "log_entry_append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "log_entry"
    FOR EACH STATEMENT EXECUTE FUNCTION "refuse_log_change"();

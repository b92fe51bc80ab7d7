-- The entry types agent.surveyed, agent.hook_lost and agent.hook_restored are new too.
ALTER TYPE "delivery_kind" ADD VALUE 'alert';

ALTER TABLE "delivery" ADD COLUMN "entry_index" BIGINT;

ALTER TABLE "agent_credential" ADD COLUMN "last_call_at" BIGINT;

UPDATE "agent_credential" SET "last_call_at" = "last_used_at";

CREATE TABLE "agent_survey" (
    "agent_id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "machine" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "reported_at" BIGINT NOT NULL,
    "lost_at" BIGINT,
    "client_version" TEXT,
    "client_build" TEXT,
    "unhooked" TEXT[],
    "logged" TEXT,
    "doctor_at" BIGINT,
    "findings" JSONB,

    CONSTRAINT "agent_survey_pkey" PRIMARY KEY ("agent_id")
);

CREATE TABLE "client_build" (
    "org_id" TEXT NOT NULL,
    "build" TEXT NOT NULL,
    "first_seen_at" BIGINT NOT NULL,

    CONSTRAINT "client_build_pkey" PRIMARY KEY ("org_id","build")
);

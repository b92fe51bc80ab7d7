-- The log may now have member.chat_linked and member.chat_unlinked, and votes through chat.
ALTER TABLE "member"
  ADD COLUMN "chat_workspace" TEXT,
  ADD COLUMN "chat_user" TEXT,
  ADD COLUMN "chat_name" TEXT;
CREATE UNIQUE INDEX "member_org_id_chat_workspace_chat_user_key"
  ON "member"("org_id", "chat_workspace", "chat_user");

CREATE TABLE "chat_connection" (
    "channel_id" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "workspace" TEXT,
    "workspace_name" TEXT,
    "is_connected" BOOLEAN NOT NULL,
    "error" TEXT,
    "seen_at" BIGINT NOT NULL,

    CONSTRAINT "chat_connection_pkey" PRIMARY KEY ("channel_id","holder")
);

CREATE TABLE "chat_message" (
    "id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "channel_id" TEXT NOT NULL,
    "room" TEXT NOT NULL,
    "ts" TEXT NOT NULL,
    "is_reminder" BOOLEAN NOT NULL,
    "holds" TEXT[],
    "shown" TEXT NOT NULL,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "busy_until" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "chat_message_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "chat_code" (
    "session_id" TEXT NOT NULL,
    "org_id" TEXT NOT NULL,
    "code_hash" TEXT NOT NULL,
    "expires_at" BIGINT NOT NULL,
    "workspace" TEXT,
    "user_id" TEXT,
    "name" TEXT,

    CONSTRAINT "chat_code_pkey" PRIMARY KEY ("session_id")
);
CREATE UNIQUE INDEX "chat_code_code_hash_key" ON "chat_code"("code_hash");

ALTER TABLE "chat_connection" ADD CONSTRAINT "chat_connection_channel_id_fkey"
  FOREIGN KEY ("channel_id") REFERENCES "channel"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "chat_message" ADD CONSTRAINT "chat_message_channel_id_fkey"
  FOREIGN KEY ("channel_id") REFERENCES "channel"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Many alerts from one source become one message.
ALTER TABLE "delivery"
  ADD COLUMN "source" TEXT,
  ADD COLUMN "alike" INTEGER NOT NULL DEFAULT 0;

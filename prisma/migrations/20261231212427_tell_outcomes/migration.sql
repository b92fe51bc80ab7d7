ALTER TABLE "member" ADD COLUMN "hears_outcomes" BOOLEAN NOT NULL DEFAULT true;

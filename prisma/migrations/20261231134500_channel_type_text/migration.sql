-- A channel's type is now any name, here and in the log. An older release knows only four, so it
-- must refuse this database rather than call its log broken.
ALTER TABLE "channel" ALTER COLUMN "type" TYPE TEXT USING "type"::text;

DROP TYPE "channel_type";

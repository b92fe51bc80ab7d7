-- A session from single sign-on lasts 12 hours, also one that had already begun. Times are microseconds.
UPDATE "session" SET "expires_at" = LEAST("expires_at", "created_at" + 43200000000) WHERE "method" = 'sso';

-- The entry type action.reported is new too.
CREATE TABLE "action_result" (
    "org_id" TEXT NOT NULL,
    "about_index" BIGINT NOT NULL,
    "entry_index" BIGINT NOT NULL,

    CONSTRAINT "action_result_pkey" PRIMARY KEY ("org_id","entry_index")
);

CREATE INDEX "action_result_org_id_about_index_idx" ON "action_result"("org_id", "about_index");

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { Row } from "@/components/ui/rows";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useSideRead } from "../../_data/side-reads";

export function OutcomesRow(): ReactNode {
  const choice = useSideRead("/api/v1/me/notifications", "whether you are told outcomes");
  const save = useWrite((outcomes: boolean) =>
    post("/api/v1/me/notifications", { body: { outcomes } }),
  );
  if (!choice) return null;
  const note = choice.outcomes
    ? "On. When someone else decides one, or it expires, you are told by mail or push, if an admin has set those up."
    : "Off. Only your agent is told.";
  return (
    <Row title="Outcomes of your agents’ holds" note={<span role="status">{note}</span>}>
      <ErrorNotice error={save.error} />
      <Button
        aria-busy={save.isPending}
        onClick={() => save.isPending || save.mutate(!choice.outcomes)}
      >
        {choice.outcomes ? "Stop telling me" : "Tell me"}
      </Button>
    </Row>
  );
}

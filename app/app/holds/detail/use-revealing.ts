import type { ActionView } from "@/lib/core/protocol/inbox-api";
import { post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";
import type { Revealing } from "./action-sections";

export function useRevealing(id: string): {
  revealed: ActionView | undefined;
  revealing: Revealing;
} {
  const reveal = useWrite(() => post("/api/v1/inbox/{id}/reveal", { id }));
  const toggle = (): void =>
    void (reveal.isSuccess ? reveal.reset() : reveal.isPending || reveal.mutate());
  return {
    revealed: reveal.data,
    revealing: { isRevealed: reveal.isSuccess, error: reveal.error, toggle },
  };
}

import type { ReactNode } from "react";
import { Dialog } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";

const KEYS = {
  "J and K": "Next and previous hold",
  "PgDn and PgUp": "Scroll the hold, also while confirming",
  Space: "Scroll the hold",
  A: "Begin to approve",
  D: "Begin to deny",
  X: "Pick this hold for a set, or unpick it",
  R: "Review the set",
  "↓ and ↑": "Pick a reason, or move within the queue",
  "Tab, then Space": "While approving, also allow the same for a while",
  "Ctrl or ⌘ + Enter": "Submit the decision",
  Esc: "Cancel",
  "/": "Search",
  "?": "Show these keys",
};

export function KeysDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <Facts>
        {Object.entries(KEYS).map(([keys, meaning]) => (
          <Fact key={keys} name={keys}>
            {meaning}
          </Fact>
        ))}
      </Facts>
      <p className="text-muted">
        No single key decides anything, and letter keys sleep while you type.
      </p>
    </Dialog>
  );
}

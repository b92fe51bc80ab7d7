import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Key } from "@/components/ui/button";
import type { Choice } from "./decision-form";

interface Props {
  may: Record<Choice, boolean>;
  onChoose(choice: Choice): void;
}

/** The first of the two inputs that a decision takes. */
export function ChoiceButtons({ may, onChoose }: Props): ReactNode {
  return (
    <>
      <Button
        disabled={!may.deny}
        onClick={() => onChoose("deny")}
        aria-keyshortcuts="D"
        className="max-md:grow md:min-w-32"
      >
        <X aria-hidden /> Deny <Key>D</Key>
      </Button>
      <Button
        disabled={!may.approve}
        onClick={() => onChoose("approve")}
        aria-keyshortcuts="A"
        className="max-md:grow md:min-w-32"
      >
        <Check aria-hidden /> Approve <Key>A</Key>
      </Button>
    </>
  );
}

import Link from "next/link";
import type { ReactNode } from "react";
import { Prose } from "@/components/ui/marked-text";
import { Fact } from "@/components/ui/page";

/** A session has a page only within a gate. */
export function SessionFact({ gate, session }: { gate: { id: string } | null; session: string | null }): ReactNode {
  if (session === null) return null;
  return (
    <Fact name="Session" isCode>
      {gate ? (
        <Link href={`/app/gates/${gate.id}/session?${new URLSearchParams({ id: session })}`} prefetch={false} className="link">
          <Prose>{session}</Prose>
        </Link>
      ) : (
        <Prose>{session}</Prose>
      )}
    </Fact>
  );
}

import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { TestResult } from "@/lib/core/protocol/channels-api";

export function TestOutcome({
  test,
  sent,
}: {
  test: { isPending: boolean; data?: TestResult; error: Error | null };
  sent: string;
}): ReactNode {
  if (test.isPending) return <p>Sending a test…</p>;
  const error = test.error?.message ?? test.data?.error;
  if (error) return <p className="text-risk">The test failed. {error}</p>;
  if (!test.data) return null;
  return (
    <p className="flex gap-1 text-ink">
      <Check aria-hidden className="mt-0.5 size-3.5 shrink-0" /> {sent}
    </p>
  );
}

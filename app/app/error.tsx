"use client";

import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/states";

/** Within the shell, so that the other pages and the count of holds stay at hand. */
export default function SignedInPageError(): ReactNode {
  return (
    <div role="alert" className="pt-16">
      <h1 className="sr-only">Error</h1>
      <EmptyState icon={TriangleAlert} title="This page failed">
        <p className="text-muted">Reloading it is safe, and repeats nothing that you did.</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </EmptyState>
    </div>
  );
}

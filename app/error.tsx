"use client";

import type { ReactNode } from "react";
import { AuthLayout } from "@/components/shell/auth-layout";
import { Button } from "@/components/ui/button";

export default function PageError(): ReactNode {
  return (
    <AuthLayout title="This page failed" lead="Holds may be waiting. Reloading the page is safe.">
      <Button onClick={() => location.reload()}>Reload</Button>
    </AuthLayout>
  );
}

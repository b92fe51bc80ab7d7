import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AuthLayout } from "@/components/shell/auth-layout";
import { ButtonLink } from "@/components/ui/button";

export const metadata: Metadata = { title: "No such page" };

export default function NotFound(): ReactNode {
  return (
    <AuthLayout title="There is no such page" lead="The address may be mistyped.">
      <ButtonLink href="/app/holds">Go to the inbox</ButtonLink>
    </AuthLayout>
  );
}

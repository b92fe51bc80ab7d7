import type { Metadata } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { AuthLayout } from "@/components/shell/auth-layout";
import { ButtonLink } from "@/components/ui/button";
import { pageHost } from "@/lib/portal/server/page-host";
import { SetupForm } from "./setup-form";

export const metadata: Metadata = { title: "Set up" };

export default async function SetupPage(): Promise<ReactNode> {
  await connection();
  if (await pageHost().isSetUp()) {
    return (
      <AuthLayout
        title="This portal is already set up"
        lead="The set-up link works only until there is an admin."
      >
        <ButtonLink href="/signin">Sign in</ButtonLink>
      </AuthLayout>
    );
  }
  return (
    <AuthLayout
      title="Create the first admin"
      lead="Your email will stand beside every decision that you make."
    >
      <SetupForm />
    </AuthLayout>
  );
}

import type { Metadata } from "next";
import type { ReactNode } from "react";
import { signInFailure } from "@/components/people/sign-in-failures";
import { AuthLayout } from "@/components/shell/auth-layout";
import { pageHost } from "@/lib/portal/server/page-host";
import { SignInForm } from "./sign-in-form";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}): Promise<ReactNode> {
  const { callbackUrl, ended, error } = await searchParams;
  const { demo, isSetUp, signInWays, url } = pageHost();
  if (!(await isSetUp().catch(() => true))) {
    return (
      <AuthLayout
        title="This portal has no admin yet"
        lead={
          "Open the one-time link that the server printed when it " +
          "started. It prints the link again at every start."
        }
      />
    );
  }
  // Only a page of the portal, or a crafted link could send someone who has just signed in to a
  // look-alike.
  const asked = URL.parse(String(callbackUrl), url);
  const destination =
    asked?.origin === url && asked.pathname.startsWith("/app/")
      ? asked.pathname + asked.search
      : "/app/holds";
  return (
    <AuthLayout
      title="Sign in"
      lead={
        demo ? "The demo’s throwaway sign-in is filled in." : ended && "Your session has ended."
      }
    >
      <SignInForm
        destination={destination}
        demo={demo}
        ways={await signInWays()}
        failure={error ? signInFailure(String(error)) : null}
      />
    </AuthLayout>
  );
}

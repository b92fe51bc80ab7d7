"use client";

import { Building2, Fingerprint } from "lucide-react";
import type { ReactNode } from "react";
import { useMutation } from "@tanstack/react-query";
import { OrLine } from "@/components/people/or-line";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { ErrorNotice } from "@/components/ui/notice";
import { useIsLive } from "@/components/ui/use-is-live";
import type { PageHost, SignInWays } from "@/lib/portal/server/page-host";
import { signInAndGo, signInWithPasskey, signInWithSso } from "../_data/sign-in";

interface Props {
  destination: string;
  demo: PageHost["demo"];
  ways: SignInWays;
  /** Why the single sign-on that led back here failed. */
  failure: string | null;
}

export function SignInForm({ destination, demo, ways, failure }: Props): ReactNode {
  const isLive = useIsLive();
  // One for all three ways, so that only the last attempt's failure shows.
  const attempt = useMutation({
    mutationFn: (signIn: (destination: string) => Promise<void>) => signIn(destination),
  });
  return (
    <div className="grid grid-cols-1 gap-4">
      <ErrorNotice error={attempt.isIdle && failure ? new Error(failure) : attempt.error} />
      {ways.sso !== "off" && (
        <Button look="primary" disabled={!isLive} onClick={() => attempt.mutate(signInWithSso)}>
          <Building2 aria-hidden /> Continue with single sign-on
        </Button>
      )}
      {ways.sso === "allowed" && <OrLine />}
      {ways.sso !== "required" && (
        <Form
          submit="Sign in"
          look={ways.sso === "off" ? "primary" : "plain"}
          state={{ isPending: attempt.isPending, error: null }}
          onSubmit={({ email = "", password = "" }) =>
            attempt.mutate((to) => signInAndGo(email, password, to))
          }
        >
          <TextField
            label="Email"
            name="email"
            inputMode="email"
            autoCapitalize="none"
            autoComplete="username"
            required
            autoFocus={ways.sso === "off"}
            defaultValue={demo?.email}
          />
          <TextField
            label="Password"
            name="password"
            type="password"
            autoComplete="current-password"
            required
            defaultValue={demo?.password}
          />
        </Form>
      )}
      {ways.sso !== "required" && ways.passkey && (
        <Button
          look="quiet"
          className="-mt-2"
          disabled={!isLive}
          onClick={() => attempt.mutate(signInWithPasskey)}
        >
          <Fingerprint aria-hidden /> Use a passkey
        </Button>
      )}
    </div>
  );
}

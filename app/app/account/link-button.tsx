import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { post } from "../../_data/api";
import { signInWithSso } from "../../_data/sign-in";

/**
 * Signs the member in again through the provider, and links their account there if it is not linked
 * yet.
 */
export function LinkButton({
  destination,
  children,
}: {
  destination: string;
  children: string;
}): ReactNode {
  const link = useMutation({
    mutationFn: () => post("/api/v1/me/sso/link").then(() => signInWithSso(destination)),
  });
  return (
    <>
      <ErrorNotice error={link.error} />
      <Button onClick={() => link.mutate()}>{children}</Button>
    </>
  );
}

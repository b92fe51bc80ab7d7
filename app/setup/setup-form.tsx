"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { NewPasswordField } from "@/components/people/new-password-field";
import { TextField } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { post } from "../_data/api";
import { signInAndGo } from "../_data/sign-in";
import { useLinkToken } from "../_data/url-state";

export function SetupForm(): ReactNode {
  const token = useLinkToken();
  const setUp = useMutation({
    async mutationFn({ email = "", password = "" }: Record<string, string>) {
      await post("/api/v1/setup", { body: { token: token ?? "", email, password } });
      await signInAndGo(email, password, "/app/holds");
    },
  });
  if (token === "") {
    return (
      <Notice tone="urgent">
        This address lacks its token. Open the whole link that the server printed.
      </Notice>
    );
  }
  return (
    <Form submit="Create admin" state={setUp} onSubmit={(values) => setUp.mutate(values)}>
      <TextField
        label="Email"
        name="email"
        inputMode="email"
        autoCapitalize="none"
        autoComplete="username"
        required
        autoFocus
      />
      <NewPasswordField label="Password" name="password" />
    </Form>
  );
}

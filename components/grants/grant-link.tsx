import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/links";

export function GrantLink({ id, children }: { id: string; children: ReactNode }): ReactNode {
  return <TextLink href={`/app/grants/${id}`}>{children}</TextLink>;
}

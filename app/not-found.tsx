import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Doorway } from "@/components/shell/doorway";
import { ButtonLink } from "@/components/ui/button";

export const metadata: Metadata = { title: "No such page" };

export default function NotFound(): ReactNode {
  return (
    <Doorway title="There is no such page" lead="The address may be mistyped.">
      <ButtonLink href="/app/holds">Go to the inbox</ButtonLink>
    </Doorway>
  );
}

import { connection } from "next/server";
import type { ReactNode } from "react";
import { pageHost } from "@/lib/portal/server/page-host";
import { Shell } from "./shell";

export default async function SignedInLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  await connection();
  const { url, program } = pageHost();
  return (
    <Shell url={url} program={program}>
      {children}
    </Shell>
  );
}

import type { Metadata } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { pageHost } from "@/lib/portal/server/page-host";
import { Invitation } from "./invitation";

export const metadata: Metadata = { title: "Join" };

export default async function InvitePage(): Promise<ReactNode> {
  await connection();
  return <Invitation sso={(await pageHost().signInWays()).sso} />;
}

import type { Metadata } from "next";

export const metadata: Metadata = { title: "Connect a machine" };

export { ConnectByCode as default } from "./connect-by-code";

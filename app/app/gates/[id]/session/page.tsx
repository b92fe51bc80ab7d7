import type { Metadata } from "next";

export const metadata: Metadata = { title: "Session" };

export { Session as default } from "./session";

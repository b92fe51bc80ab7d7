import type { Metadata } from "next";

export const metadata: Metadata = { title: "Agents" };

export { Agents as default } from "./agents";

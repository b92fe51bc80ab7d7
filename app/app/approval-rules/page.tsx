import type { Metadata } from "next";

export const metadata: Metadata = { title: "Approval rules" };

export { Rules as default } from "./rules";

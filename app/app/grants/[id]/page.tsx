import type { Metadata } from "next";

export const metadata: Metadata = { title: "Grant" };

export { Grant as default } from "./grant";

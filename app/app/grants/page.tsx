import type { Metadata } from "next";

export const metadata: Metadata = { title: "Grants" };

export { Grants as default } from "./grants";

import type { Metadata } from "next";

export const metadata: Metadata = { title: "Single sign-on" };

export { SingleSignOn as default } from "./single-sign-on";

import type { Metadata } from "next";

export const metadata: Metadata = { title: "Attestation" };

export { ReportPage as default } from "./report-page";

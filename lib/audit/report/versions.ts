import { version1 } from "./v1";
import type { Report as Report1 } from "./v1/report-format";
import { version2 } from "./v2";
import type { Finding, Report as Report2 } from "./v2/report-format";
import type { ReportVersion } from "./version";

/** A report.json of any version. */
export type AnyReport = Report1 | Report2;
export type AnyVersion = ReportVersion<AnyReport, Finding>;

/** Every version that was ever released stays here, since auditors keep their bundles. */
export const reportVersions = new Map<number, AnyVersion>([
  [1, version1],
  [2, version2],
]);

export const NEWEST_VERSION = Math.max(...reportVersions.keys());

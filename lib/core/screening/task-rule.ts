import type { TaskStatus } from "@/lib/core/protocol/task";
import type { Pattern } from "./find-request";

export interface TaskRule {
  /** It is in the log, so it never changes. */
  id: string;
  status: Exclude<TaskStatus, "PLAN_READY">;
  reason: string;
  patterns: Pattern[];
}

export const PRODUCTION = `
  production, prod, prd, live, live site, live server, live system, live environment,
  live cluster`;
export const MAIN_BRANCH = "main, master, trunk, protected branch, release branch";

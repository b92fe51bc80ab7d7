import type { Role } from "@/lib/core/protocol/permissions";

export const ROLE_WORDS: Record<Role, { name: string; may: string }> = {
  admin: { name: "Admin", may: "Decides holds, and manages gates, members and settings." },
  reviewer: { name: "Reviewer", may: "Approves and denies holds, and connects their own agents." },
  auditor: { name: "Auditor", may: "Reads everything, and changes nothing." },
  developer: {
    name: "Developer",
    may: "Connects their own agents, and sees their holds but decides none.",
  },
};

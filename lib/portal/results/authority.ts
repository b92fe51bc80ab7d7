import type { Authority } from "@/lib/core/protocol/result";
import type { Hold } from "@/prisma/generated/client";

/**
 * An approval from the built-in engine releases its action only by being spent. Another engine
 * spends its own, and may say so late or never.
 */
export function authorityOfHold({ status, voidAt, spentAt, policy }: Hold): Authority {
  if (status === "denied") return "denied";
  const isReleased = policy === null || spentAt !== null;
  return status === "approved" && voidAt === null && isReleased ? "approved" : "unapproved";
}

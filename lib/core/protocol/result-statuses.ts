// How an action may end. The SDK's types name this, and its package has no zod.

export const resultStatuses = ["succeeded", "failed", "interrupted", "unknown"] as const;

export type ResultStatus = (typeof resultStatuses)[number];

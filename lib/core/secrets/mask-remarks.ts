import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { finderFor } from "./envelope-secrets";
import { findSecrets, maskText } from "./find-secrets";

/** The fields in which a person or a gate gives an account of something, in free words. */
export const REMARKS = ["reason", "core_reason", "comment", "note", "response"];

/**
 * A request's body or a gate's record, with the secrets in its remarks masked. Remarks enter the
 * log, which can never drop them, so this comes before anything stores or signs them.
 */
export function maskRemarks<Input>(input: Input): Input {
  if (typeof input !== "object" || input === null) return input;
  const { envelope } = input as { envelope?: Partial<ReceivedEnvelope> | null };
  const masked = REMARKS.flatMap((name) => {
    const remark: unknown = Reflect.get(input, name);
    return typeof remark === "string" ? [[name, maskRemark(remark, envelope?.value)]] : [];
  });
  return masked.length === 0 ? input : { ...input, ...Object.fromEntries(masked) };
}

/** A remark may quote a secret of the action that it is about, with nothing to give it away. */
export function maskRemark(remark: string, about?: ExactObject): string {
  const secrets = about
    ? finderFor(about)(remark, "reason")
    : findSecrets(remark, "strict", "prose");
  return maskText(remark, secrets);
}

import { findSecrets, maskText } from "./find-secrets";

/** The fields in which a person or a gate gives an account of something, in free words. */
const REMARKS = ["reason", "core_reason", "comment", "note", "response"];

/**
 * Remarks enter the log for good, so a request's are masked as it is read. A passkey's challenge
 * and the decision that it signs are both made from the result, and so agree.
 */
export function maskRemarks<Input>(input: Input): Input {
  if (typeof input !== "object" || input === null) return input;
  const masked = REMARKS.flatMap((name) => {
    const remark: unknown = Reflect.get(input, name);
    if (typeof remark !== "string") return [];
    return [[name, maskText(remark, findSecrets(remark, "strict", "prose"))]];
  });
  return masked.length === 0 ? input : { ...input, ...Object.fromEntries(masked) };
}

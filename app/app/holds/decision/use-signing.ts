import { useState } from "react";
import { startAuthentication } from "@simplewebauthn/browser";
import type { GrantWish } from "@/lib/core/protocol/grants-api";
import type { DecisionBody } from "@/lib/core/protocol/deciding-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { post } from "../../../_data/api";
import type { Choice } from "./decision-form";

type Signed = Pick<DecisionBody, "decision" | "reason"> & { grant?: GrantWish };

interface Signing {
  signing: { isOn: boolean; onChange?(isOn: boolean): void } | null;
  /** Asks for the tap, if there is to be one. What it throws means that nothing was sent. */
  sign(decision: Signed): Promise<DecisionBody["passkey"]>;
}

/** One tap signs the decision on all of `holds`. */
export function useSigning(holds: HoldDetail[], choice: Choice | null): Signing {
  const [isWanted, setWanted] = useState(false);
  const isNeeded = choice === "approve" && holds.some(({ approval }) => approval.needs_passkey);
  const offered = holds[0]?.approval.has_passkey ? { isOn: isWanted, onChange: setWanted } : null;
  const signing = isNeeded ? { isOn: true } : offered;
  async function sign(decision: Signed): Promise<DecisionBody["passkey"]> {
    if (!signing?.isOn) return undefined;
    const { nonce, challenge, rp_id, credentials } = await post(
      "/api/v1/inbox-decisions/challenge",
      { body: { ...decision, digests: holds.map(({ digest }) => digest) } },
    ).catch((error: Error) => {
      throw new Error(error.message);
    });
    const allowCredentials = credentials.map((id) => ({ id, type: "public-key" as const }));
    const { id, response } = await startAuthentication({
      optionsJSON: {
        challenge,
        rpId: rp_id,
        allowCredentials,
        userVerification: "required",
        timeout: 120_000,
      },
    }).catch(() => {
      throw new Error(
        "The passkey did not sign, so nothing was decided. It was cancelled, or this device has no passkey of yours.",
      );
    });
    return {
      nonce,
      credential: id,
      authenticator_data: response.authenticatorData,
      client_data_json: response.clientDataJSON,
      signature: response.signature,
    };
  }
  return { signing, sign };
}

import type { JsonBody } from "@/lib/core/protocol/check-batch";
import { compactJson, parseExact } from "@/lib/core/protocol/exact-json";
import { batchReply } from "@/lib/core/protocol/gate-records";
import { limits } from "@/lib/core/protocol/limits";
import { maskRemarks } from "@/lib/core/secrets/mask-remarks";
import { now } from "@/lib/portal/db/clock";
import {
  authenticateGate,
  noteContact,
  requireGatesCurrent,
} from "@/lib/portal/gates/authenticate-gate";
import { blameClock } from "@/lib/portal/gates/blame-clock";
import { checkSignature } from "@/lib/portal/gates/check-signature";
import { signingKeyOf } from "@/lib/portal/gates/gate-secrets";
import { KnownCallers } from "@/lib/portal/gates/known-callers";
import type { Portal } from "@/lib/portal/log/log";
import type { Gate } from "@/prisma/generated/client";
import { noted } from "./note-refusal";
import { parseJson, readBytes } from "./read-body";
import { headerOf, requireBearer } from "./request-facts";
import {
  type Exchange,
  type Input,
  type HandlerResult,
  readInput,
  type Reply,
  replyOf,
  type Route,
  type RouteSpec,
} from "./route";

const knownGates = new KnownCallers(authenticateGate);

export function gateRoute<const Spec extends RouteSpec>(
  spec: Spec,
  handle: (call: Exchange & Pick<Input<Spec>, "query"> & { gate: Gate }) => HandlerResult<Spec>,
): Route<Spec> {
  const run: Route["run"] = (exchange) =>
    asGate(spec, exchange, async (gate) => {
      const { query } = await readInput(spec, exchange);
      await noteContact(exchange.portal, gate, { isPoll: true });
      return handle(Object.assign(exchange, { query, gate }));
    });
  return { ...spec, credential: "gate", run };
}

interface BatchSpec<Path, Item> extends Pick<RouteSpec, "summary" | "body"> {
  path: Path;
  signature: "required" | "checked if sent";
  check(body: JsonBody): Item[];
  /** Returns how many of the records were new. */
  store(portal: Portal, gate: Gate, records: Item[]): Promise<number>;
}

export function batchRoute<Path extends string, Item>({
  signature,
  check,
  store,
  ...described
}: BatchSpec<Path, Item>): Route<RouteSpec & { method: "POST"; path: Path }> {
  const spec = { ...described, method: "POST", reply: batchReply } as const;
  const run: Route["run"] = (exchange) =>
    asGate(spec, exchange, (gate) =>
      withBody(exchange, gate, (body) => takeBatch(exchange, gate, body)),
    );

  async function takeBatch(
    { portal, request }: Exchange,
    gate: Gate,
    body: Buffer,
  ): Promise<unknown> {
    const signed = {
      timestamp: headerOf(request, "x-reeflex-timestamp"),
      signature: headerOf(request, "x-reeflex-signature"),
      body,
      otherForms: () => canonicalForms(body),
    };
    const time = now();
    try {
      if (signature === "required" || signed.signature !== undefined) {
        checkSignature(signed, signingKeyOf(portal, gate), time);
      }
    } catch (error) {
      throw await blameClock(portal, error, signed.timestamp, time);
    }
    const records = check(parseJson(body)).map(maskRemarks);
    await noteContact(portal, gate, { isPoll: false });
    const stored =
      records.length > 0
        ? await store(portal, gate, records)
        : await requireGatesCurrent(portal, [gate]).then(() => 0);
    return { accepted: stored, stored, duplicates: records.length - stored, total: records.length };
  }

  return { ...spec, credential: signature === "required" ? "signed_gate" : "gate", run };
}

async function asGate(
  spec: RouteSpec,
  exchange: Exchange,
  handle: (gate: Gate) => Promise<unknown>,
): Promise<Reply> {
  const { portal } = exchange;
  let asker: Gate | null = null;
  const answer = async (gate: Gate): Promise<Reply> => {
    asker = gate;
    exchange.admit(gate.id);
    return replyOf(spec, await handle(gate));
  };
  try {
    const token = requireBearer(exchange.request);
    return await (spec.method === "POST"
      ? knownGates.as(portal, token, answer)
      : answer(await authenticateGate(portal, token)));
  } catch (error) {
    throw await noted(error, spec, exchange, asker);
  }
}

/** The body counts against its gate's room until `work` has ended. */
export function withBody<Result>(
  { portal, request, rateLimit }: Exchange,
  gate: Gate,
  work: (body: Buffer) => Promise<Result>,
): Promise<Result> {
  portal.log.requireRoom(gate.id);
  return rateLimit.intake.during(gate.id, async (reserve) =>
    work(await readBytes(request, limits.batchBytes, reserve)),
  );
}

function canonicalForms(body: Uint8Array): string[] {
  try {
    const { text } = parseJson(body);
    return [text, compactJson(parseExact(text))];
  } catch {
    return [];
  }
}

// Both routes are safe to repeat, so clients that deliver at once need no lock, and an item is
// removed only after the portal has acknowledged it.
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { membersOf } from "@/lib/agent/sdk/json";
import {
  baseUrlOf,
  PortalError,
  requestJson,
  strangeReply,
  uptimeMs,
} from "@/lib/agent/sdk/request";
import { messageOf, systemCode } from "@/lib/core/base/errors";
import { readIfThere } from "@/lib/core/system/private-files";
import { fingerprint, journalFolder, namesIn } from "./folders";
import { itemsIn, type KeptItem } from "./items";

export interface DeliveryOptions {
  /** How long it may take. What is left then waits for the next delivery. */
  seconds?: number;
  /** Set by a client that has just had a decision: whether that came from the built-in engine. */
  engine?: "built_in" | "other";
}

const USUAL_SECONDS = 1.5;
const REQUEST_SECONDS = 30;
/** Small enough for the portal to take one batch within the usual time. */
const BATCH = { items: 100, bytes: 1024 * 1024 };
/** These refuse the item itself. Any other status may pass, or is about the credential. */
const REFUSALS = [400, 409, 413, 422];
/** More would tell an admin nothing, and take the room of results that the portal would accept. */
const MOST_REFUSED_RESULTS = 100;
const REST_MS = 60_000;

export async function deliver(
  access: EngineAccess,
  { seconds = USUAL_SECONDS, engine }: DeliveryOptions,
): Promise<string | null> {
  const journal = journalFolder(access);
  const failed = join(journal, "failed");
  if (engine && isRecent(failed)) return "A delivery has just failed.";
  const delivery = new Delivery(access, journal, uptimeMs() + seconds * 1000);
  try {
    if (engine === "other" && (await delivery.isEngineForeign())) delivery.dropAll();
    else await delivery.sendAll();
    return null;
  } catch (error) {
    // A portal that decides, and fails on the journal, must not slow every call.
    if (engine && !(error instanceof OutOfTime)) stamp(failed);
    return messageOf(error);
  }
}

/** Whether the file was written within the last minute. */
export function isRecent(path: string): boolean {
  try {
    return Math.abs(Date.now() - statSync(path).mtimeMs) < REST_MS;
  } catch {
    return false;
  }
}

export function stamp(path: string): void {
  try {
    writeFileSync(path, "", { mode: 0o600 });
  } catch {
    // The next call only tries sooner than it need.
  }
}

class OutOfTime extends Error {
  override readonly message = "There was no time to deliver all of it.";
}

class Delivery {
  #hasProgressed = false;

  constructor(
    private readonly access: EngineAccess,
    private readonly journal: string,
    private readonly deadline: number,
  ) {}

  async sendAll(): Promise<void> {
    const items = itemsIn(this.journal, "waiting");
    for (const batch of batchesOf(items.filter(({ kind }) => kind === "ungoverned"))) {
      await this.#send(batch);
    }
    for (const item of items) {
      if (item.kind === "result") await this.#send([item]);
    }
    // A hook that was killed while it wrote leaves a draft, whose action never ran.
    for (const name of namesIn(join(this.journal, "waiting"))) {
      const path = join(this.journal, "waiting", name);
      if (name.endsWith(".draft") && !isRecent(path)) rmSync(path, { force: true });
    }
  }

  /** An older portal has this route, and will take the journal once it is upgraded. */
  isEngineForeign(): Promise<boolean> {
    return this.#request("/v1/gate").then(
      () => false,
      (error: unknown) => error instanceof PortalError && error.status === 404,
    );
  }

  /** Another engine has nowhere to put them. `doctor` says that this happened. */
  dropAll(): void {
    stamp(join(this.journal, "dropped"));
    rmSync(join(this.journal, "waiting"), { recursive: true, force: true });
  }

  /** A batch that is refused is halved, until the item that caused it stands alone. */
  async #send(items: KeptItem[]): Promise<void> {
    const [first] = items as [KeptItem];
    try {
      await (first.kind === "result" ? this.#sendResult(first) : this.#sendRecords(items));
      for (const { path } of items) rmSync(path, { force: true });
    } catch (error) {
      if (!isForGood(error, first)) throw error;
      if (items.length === 1) return this.#setAside(first, messageOf(error));
      const half = Math.ceil(items.length / 2);
      await this.#send(items.slice(0, half));
      await this.#send(items.slice(half));
    }
  }

  async #sendResult({ path }: KeptItem): Promise<void> {
    const text = await readIfThere(path);
    if (text === null) return;
    const { recorded } = membersOf(await this.#request("/v1/results", text));
    if (typeof recorded !== "boolean") throw strangeReply(this.access.url);
  }

  async #sendRecords(items: KeptItem[]): Promise<void> {
    const own = fingerprint(this.access.token);
    const records: string[] = [];
    for (const { path, credential } of items) {
      // Another client may have delivered it meanwhile.
      const text = await readIfThere(path);
      if (text === null) continue;
      // The text is not parsed, so that its numbers keep their spelling.
      records.push(credential === own ? text : text.replace("{", '{"inherited":true,'));
    }
    if (records.length === 0) return;
    const reply = await this.#request("/v1/ungoverned", `{"records":[${records.join(",")}]}`);
    const { logged, repeated } = membersOf(reply);
    if (typeof logged !== "number" || typeof repeated !== "number") {
      throw strangeReply(this.access.url);
    }
    if (logged + repeated !== records.length) throw new SyntaxError("The file holds no record.");
  }

  #setAside({ name, path, kind }: KeptItem, why: string): void {
    if (kind === "result" && itemsIn(this.journal, "refused").length >= MOST_REFUSED_RESULTS) {
      return rmSync(path, { force: true });
    }
    const refused = join(this.journal, "refused");
    mkdirSync(refused, { recursive: true, mode: 0o700 });
    writeFileSync(join(refused, `${name}.why`), why.slice(0, 1000), { mode: 0o600 });
    try {
      renameSync(path, join(refused, name));
    } catch (error) {
      if (systemCode(error) !== "ENOENT") throw error;
    }
  }

  async #request(path: string, body?: string): Promise<unknown> {
    const { url, token, gate, send } = this.access;
    const seconds = Math.min(REQUEST_SECONDS, (this.deadline - uptimeMs()) / 1000);
    if (seconds <= 0) throw new OutOfTime();
    const headers: Record<string, string> = gate ? { "X-Reeflex-Gate": gate } : {};
    const address = baseUrlOf(url, this.access) + path;
    try {
      const reply = await requestJson(address, { token, headers, body, seconds, send });
      this.#hasProgressed = true;
      return reply;
    } catch (error) {
      throw this.#hasProgressed && uptimeMs() >= this.deadline - 10 ? new OutOfTime() : error;
    }
  }
}

function isForGood(error: unknown, { kind }: KeptItem): boolean {
  if (error instanceof SyntaxError) return true;
  if (!(error instanceof PortalError)) return false;
  // The engine's word for an action that it does not know, or that is another credential's. A
  // proxy's 404 says something else.
  const isUnknown = kind === "result" && error.message === "not_found";
  return isUnknown || REFUSALS.includes(error.status ?? 0);
}

function* batchesOf(items: KeptItem[]): Generator<KeptItem[]> {
  let batch: KeptItem[] = [];
  let bytes = 0;
  for (const item of items) {
    if (batch.length === BATCH.items || (batch.length > 0 && bytes + item.bytes > BATCH.bytes)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(item);
    bytes += item.bytes;
  }
  if (batch.length > 0) yield batch;
}

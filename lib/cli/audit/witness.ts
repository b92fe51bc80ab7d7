import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { PersonClient } from "@/lib/agent/sdk/person-client";
import { PortalError } from "@/lib/agent/sdk/request";
import { requireSameHistory } from "@/lib/audit/verify/same-history";
import { openTrusted, parseKeys, type TrustedHead } from "@/lib/audit/verify/trust";
import { CannotCheck, Failed } from "@/lib/audit/verify/verdict";
import { verdictOf } from "@/lib/audit/verify/verify";
import { messageOf } from "@/lib/core/base/errors";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import { consistencyProof } from "@/lib/core/protocol/bundle";
import {
  createPrivateFile,
  makePrivateFolder,
  readIfThere,
  replacePrivateFile,
} from "@/lib/core/system/private-files";
import { personClientAt } from "../person-access";
import { print, printError } from "../terminal";
import { keyTexts } from "./read-input";

interface Options {
  url: string;
  key?: string[];
  state: string;
  quiet?: boolean;
}

/**
 * The kept checkpoint moves only forward, so an alarm repeats at every run until a person has dealt
 * with it.
 */
export async function witness({ url, key = [], state, quiet }: Options): Promise<void> {
  const client = personClientAt(url);
  const path = resolve(state);
  await makePrivateFolder(dirname(path), "The folder");
  let checkpoint = "";
  try {
    const keys = parseKeys(await keyTexts(key));
    const kept = await readKept(path, keys);
    checkpoint = await client.text("/log/checkpoint");
    // A proxy's sign-in page says nothing about the log, and must not be kept as evidence.
    if (!claimedHead(checkpoint)) {
      throw new CannotCheck(
        "The portal's address answered with something other than a checkpoint.",
      );
    }
    const head = openTrusted(checkpoint, keys, "The portal's checkpoint", "checkpoint");
    if (kept) await requireContinues(client, kept, head, path);
    await replacePrivateFile(path, checkpoint);
    // An alarm that was dealt with makes room for the evidence of the next.
    if (existsSync(`${path}.refused`)) {
      await rename(`${path}.refused`, `${path}.refused-${Date.now()}`);
    }
    if (!quiet) {
      print(
        kept
          ? `The log's ${head.size} entries continue the ${kept.size} that were seen before.`
          : `First look: the log has ${head.size} entries. Its checkpoint is kept in ${path}.`,
      );
    }
  } catch (error) {
    const { status, detail, file } = verdictOf(error);
    process.exitCode = status === "failed" ? 1 : 2;
    if (status !== "failed") return printError(detail);
    await createPrivateFile(`${path}.refused`, checkpoint);
    printError(`ALARM: ${detail}`);
    printError(`Keep ${path} and ${path}.refused: they are the evidence.`);
    if (file === "checkpoint") {
      printError(
        "If the key was rotated, confirm the new one with the operator and add it with --key.",
      );
    }
  }
}

async function readKept(path: string, keys: NoteVerifier[]): Promise<TrustedHead | null> {
  const text = await readIfThere(path);
  try {
    return text === null ? null : openTrusted(text, keys, path, path);
  } catch {
    throw new CannotCheck(
      `The checkpoint kept in ${path} is damaged, or is not signed by a key given. After a ` +
        "rotation, give both the old key and the new.",
    );
  }
}

async function requireContinues(
  client: PersonClient,
  kept: TrustedHead,
  head: TrustedHead,
  path: string,
): Promise<void> {
  if (head.size < kept.size) {
    throw new Failed(`The log was rolled back: it has ${head.size} entries, and had ${kept.size}.`);
  }
  const refuse = (error: unknown): never => {
    throw error instanceof PortalError && error.isTransient
      ? error
      : new Failed(
          `The portal gave no proof that its log continues the kept checkpoint. ${messageOf(error)}`,
        );
  };
  const proof =
    head.size === kept.size
      ? null
      : await client
          .json(consistencyProof, `/log/consistency?from=${kept.size}&to=${head.size}`)
          .catch(refuse);
  requireSameHistory(head, kept, path, {
    rootAtSize: null,
    proof: proof && { ...proof, from: kept.size, to: head.size },
  });
}

// Gets bundles from a portal, and takes them apart and puts them together again. Files are an
// object of name to Buffer.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";

/** `to` is capped at the time of the request, so this is the whole log so far. */
export const ALL_TIME = { from: "2000-01-01T00:00:00Z", to: "2200-01-01T00:00:00Z" };

export const sha256Hex = (bytes) => createHash("sha256").update(bytes).digest("hex");

/**
 * Requests an export, waits for it and downloads it. Returns `{ item, zip, files }`. The portal
 * must be doing its timed work.
 */
export async function exportBundle(person, period = {}) {
  const asked = await person.post("/api/v1/attestations", { ...ALL_TIME, ...period });
  assert(asked.status < 300, JSON.stringify(asked.body));
  const item = await whenBuilt(person, asked.body.id);
  assert.equal(item.status, "ready", item.error);
  const zip = await downloadBundle(person, item.id);
  return { item, zip, files: await unzip(zip) };
}

/** The export as it is listed once it is ready or has failed. */
export async function whenBuilt(person, id) {
  for (;;) {
    const { status, body } = await person.get(`/api/v1/attestations/${id}`);
    assert.equal(status, 200);
    if (body.status !== "building") return body;
    await pause(25);
  }
}

export async function downloadBundle({ url, headers }, id) {
  const response = await fetch(`${url}/api/v1/attestations/${id}/bundle`, { headers });
  assert.equal(response.status, 200);
  return Buffer.from(await response.arrayBuffer());
}

export async function unzip(bytes) {
  const files = {};
  for (const entry of await new ZipReader(new Uint8ArrayReader(new Uint8Array(bytes)), {
    useWebWorkers: false,
  }).getEntries()) {
    files[entry.filename] = Buffer.from(await entry.getData(new Uint8ArrayWriter()));
  }
  return files;
}

/** A content may also be text, or null for a folder's own entry. */
export async function zip(files, options = {}) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, content] of Object.entries(files)) {
    await writer.add(
      name,
      content === null ? undefined : new Uint8ArrayReader(new Uint8Array(Buffer.from(content))),
      { directory: content === null },
    );
  }
  return Buffer.from(await writer.close());
}

export const linesOf = (file) => String(file).split("\n").slice(0, -1);
export const joinLines = (lines) => lines.map((line) => `${line}\n`).join("");
export const statementOf = (files) =>
  JSON.parse(Buffer.from(JSON.parse(files["attestation.json"]).payload, "base64"));

/** The log's newest private key, as whoever holds the data folder has it. */
export const signerOf = ({ portal }) => portal.log.keyring.signers.at(-1);

/**
 * Signs attestation.json anew over the files as they now are. `edit` may change the statement
 * first.
 */
export function resign(files, signer, edit = (statement) => statement) {
  const subject = Object.keys(files)
    .filter((name) => name !== "attestation.json")
    .map((name) => ({ name, digest: { sha256: sha256Hex(files[name]) } }));
  const payload = Buffer.from(JSON.stringify(edit({ ...statementOf(files), subject })));
  const payloadType = "application/vnd.in-toto+json";
  const sig = signer.key.sign(
    Buffer.concat([
      Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `),
      payload,
    ]),
  );
  return {
    ...files,
    "attestation.json": JSON.stringify({
      payloadType,
      payload: payload.toString("base64"),
      signatures: [{ sig: Buffer.from(sig).toString("base64") }],
    }),
  };
}

export function signHead({ size, root }, signer) {
  return signer.sign(`${signer.verifier.name}\n${size}\n${Buffer.from(root).toString("base64")}\n`);
}

/** Bytes or text as the verifier takes a file. */
export function asFile(content, name = "bundle.zip") {
  const bytes = new Uint8Array(Buffer.from(content));
  return {
    name,
    size: bytes.length,
    read: async (offset, length) => bytes.slice(offset, offset + length),
  };
}

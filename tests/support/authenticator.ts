// A passkey in software, written from the WebAuthn specification with node:crypto alone.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";

const sha256 = (data) => createHash("sha256").update(data).digest();
const bytes = (text) => Buffer.from(text, "base64url");
const PRESENT = 0x01;
const VERIFIED = 0x04;
const HAS_KEY = 0x40;

const ALGORITHMS = {
  ES256: {
    pair: ["ec", { namedCurve: "P-256" }],
    hash: "sha256",
    cose: ({ x, y }) => [
      [1, 2],
      [3, -7],
      [-1, 1],
      [-2, bytes(x)],
      [-3, bytes(y)],
    ],
  },
  ES384: {
    pair: ["ec", { namedCurve: "P-384" }],
    hash: "sha384",
    cose: ({ x, y }) => [
      [1, 2],
      [3, -35],
      [-1, 2],
      [-2, bytes(x)],
      [-3, bytes(y)],
    ],
  },
  RS256: {
    pair: ["rsa", { modulusLength: 2048 }],
    hash: "sha256",
    cose: ({ n, e }) => [
      [1, 3],
      [3, -257],
      [-1, bytes(n)],
      [-2, bytes(e)],
    ],
  },
  EdDSA: {
    pair: ["ed25519"],
    hash: null,
    cose: ({ x }) => [
      [1, 1],
      [3, -8],
      [-1, 6],
      [-2, bytes(x)],
    ],
  },
};

/** `overrides` are any of `{ origin, type, rpId, userVerified }`. */
export class Authenticator {
  constructor(
    origin,
    { algorithm = "ES256", credential = randomBytes(32).toString("base64url") } = {},
  ) {
    this.origin = origin;
    this.credential = credential;
    this.algorithm = ALGORITHMS[algorithm];
    this.keys = generateKeyPairSync(...this.algorithm.pair);
    /** The COSE key, as an enrolment's entry has it. */
    this.publicKey = cbor(
      new Map(this.algorithm.cose(this.keys.publicKey.export({ format: "jwk" }))),
    ).toString("base64url");
  }

  /** The body of POST /me/passkeys, but for its name. */
  create(challenge, overrides = {}) {
    const { head, clientData } = this.#ceremony(
      challenge,
      { type: "webauthn.create", ...overrides },
      HAS_KEY,
    );
    const id = bytes(this.credential);
    const authData = Buffer.concat([
      head,
      Buffer.alloc(16),
      Buffer.of(id.length >> 8, id.length & 255),
      id,
      bytes(this.publicKey),
    ]);
    const attestation = cbor(
      new Map([
        ["fmt", "none"],
        ["attStmt", new Map()],
        ["authData", authData],
      ]),
    );
    return {
      challenge,
      client_data_json: clientData.toString("base64url"),
      attestation_object: attestation.toString("base64url"),
    };
  }

  sign(challenge, overrides = {}) {
    const { head, clientData } = this.#ceremony(
      challenge,
      { type: "webauthn.get", ...overrides },
      0,
    );
    const signature = sign(
      this.algorithm.hash,
      Buffer.concat([head, sha256(clientData)]),
      this.keys.privateKey,
    );
    return {
      credential: this.credential,
      authenticator_data: head.toString("base64url"),
      client_data_json: clientData.toString("base64url"),
      signature: signature.toString("base64url"),
    };
  }

  #ceremony(
    challenge,
    { type, origin = this.origin, rpId = new URL(this.origin).hostname, userVerified = true },
    flags,
  ) {
    return {
      head: Buffer.concat([
        sha256(rpId),
        Buffer.of(flags | PRESENT | (userVerified ? VERIFIED : 0)),
        Buffer.alloc(4),
      ]),
      clientData: Buffer.from(JSON.stringify({ type, challenge, origin, crossOrigin: false })),
    };
  }
}

/**
 * Adds a passkey for a signed-in caller. Returns its `Authenticator`, with the portal's `id` for
 * it.
 */
export async function enrolPasskey(person, { name = "Test passkey", ...options } = {}) {
  const authenticator = new Authenticator(person.headers.Origin, options);
  const { challenge } = (await person.post("/api/v1/me/passkeys/options")).body;
  const added = await person.post("/api/v1/me/passkeys", {
    name,
    ...authenticator.create(challenge),
  });
  assert.equal(added.status, 201, JSON.stringify(added.body));
  return Object.assign(authenticator, { id: added.body.id });
}

function cbor(value) {
  const head = (major, size) => {
    if (size < 24) return Buffer.of((major << 5) | size);
    if (size < 256) return Buffer.of((major << 5) | 24, size);
    return Buffer.of((major << 5) | 25, size >> 8, size & 255);
  };
  if (typeof value === "number") return value < 0 ? head(1, -1 - value) : head(0, value);
  if (value instanceof Map) {
    return Buffer.concat([head(5, value.size), ...[...value].flat().map(cbor)]);
  }
  return Buffer.concat([
    head(typeof value === "string" ? 3 : 2, Buffer.byteLength(value)),
    Buffer.from(value),
  ]);
}

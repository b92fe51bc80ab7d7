// What it takes to reach a channel. All of it is sealed, since a URL's path or a user name can be a
// secret too.
import { randomBytes, toBase64 } from "@/lib/core/base/bytes";
import type { ChannelBody, MailSecurity } from "@/lib/core/protocol/channels-api";
import { invalidField } from "@/lib/core/protocol/check-input";
import type { Platform } from "@/lib/portal/db/platform";
import { decryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Channel } from "@/prisma/generated/client";

export interface MailAccess {
  type: "smtp";
  host: string;
  port: number;
  security: MailSecurity;
  from: string;
  login: { user: string; pass: string } | null;
  certificate: string | null;
}

export type Access =
  | MailAccess
  | { type: "slack"; url: string }
  | { type: "webhook"; url: string; secret: string }
  | { type: "push" };

const USUAL_PORTS = { starttls: 587, tls: 465, none: 25 };

export function accessOf(platform: Platform, { id, encryptedAccess }: Channel): Access {
  return JSON.parse(decryptSecret(platform, id, encryptedAccess)) as Access;
}

/** What `body` leaves out is taken from `before`. */
export function changedAccess(before: Access | null, body: ChannelBody): Access {
  if (body.type === "push") return { type: "push" };
  if (body.type === "smtp") return changedMailAccess(before?.type === "smtp" ? before : null, body);
  const url = required("url", body.url ?? (before && "url" in before ? before.url : undefined));
  if (body.type === "slack") return { type: "slack", url };
  return {
    type: "webhook",
    url,
    secret:
      before?.type === "webhook" && !body.new_secret
        ? before.secret
        : `whsec_${toBase64(randomBytes(32))}`,
  };
}

export function destinationOf(access: Access): string {
  if (access.type === "push") return "members' devices";
  return access.type === "smtp" ? access.host : new URL(access.url).host;
}

function changedMailAccess(
  before: MailAccess | null,
  body: Extract<ChannelBody, { type: "smtp" }>,
): MailAccess {
  const security =
    body.security ?? before?.security ?? (body.port === USUAL_PORTS.tls ? "tls" : "starttls");
  const server = {
    host: required("host", body.host ?? before?.host),
    port: body.port ?? before?.port ?? USUAL_PORTS[security],
    security,
    certificate: body.certificate === undefined ? (before?.certificate ?? null) : body.certificate,
  };
  const user = body.username === undefined ? before?.login?.user : body.username;
  // Otherwise an admin could learn the password by pointing the channel at a server of their own.
  const isSameServer = Object.entries(server).every(
    ([field, value]) => before?.[field as keyof typeof server] === value,
  );
  const pass = body.password ?? (isSameServer ? before?.login?.pass : undefined);
  if (user && !pass) {
    throw invalidField(
      ["password"],
      before?.login
        ? "must be given again when the server or its security changes"
        : "is required with a user name",
    );
  }
  if (!user && body.password) throw invalidField(["username"], "is required with a password");
  return {
    type: "smtp",
    ...server,
    from: required("from", body.from ?? before?.from),
    login: user && pass ? { user, pass } : null,
  };
}

function required(field: string, value: string | undefined): string {
  if (value === undefined) throw invalidField([field], "is required");
  return value;
}

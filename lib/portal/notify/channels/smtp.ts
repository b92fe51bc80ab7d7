import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { domainToASCII } from "node:url";
import { createTransport, type NodemailerError } from "mailer";
import { z } from "zod";
import { invalidField } from "@/lib/core/protocol/check-input";
import { email, label, textUpTo } from "@/lib/core/protocol/fields";
import type { Reader } from "@/lib/portal/db/platform";
import type { Member } from "@/prisma/generated/client";
import { defineChannel, type Given, type Recipient, required } from "../adapter";
import { Slots } from "../connection-slots";
import { htmlOf, type Letter, type Paragraph, plainTextOf } from "../letter";
import {
  CHECKPOINT_WORDS,
  described,
  headline,
  type Message,
  originWords,
  restWords,
  standingWords,
  TEST_WORDS,
} from "../message";
import { networkFailure, Undelivered } from "../undelivered";

export interface MailAccess {
  host: string;
  port: number;
  security: z.infer<typeof mailSecurity>;
  from: string;
  login: { user: string; pass: string } | null;
  certificate: string | null;
}

interface MailRecipient extends Recipient {
  member: Member;
}

const USUAL_PORTS = { starttls: 587, tls: 465, none: 25 };
const LAST_PORT = 65_535;
/** Exchange Online turns away a fourth. */
const MOST_CONNECTIONS = 3;
/** How long a server may take to hang up once it has the message. */
const HANG_UP_MS = 2000;

/** Tests and invitations pass the dispatcher by, so the limit is kept here too. */
const connections = new Slots(MOST_CONNECTIONS);

const mailSecurity = z.enum(["starttls", "tls", "none"]);

const fields = {
  host: z
    .string()
    .trim()
    .refine((host) => z.hostname().safeParse(host).success || z.ipv6().safeParse(host).success, {
      error: "must be a host name or an IP address, with no scheme or port",
    })
    .describe("The mail server's host name or IP address."),
  port: z.int().min(1).max(LAST_PORT).optional().describe("Its port."),
  security: mailSecurity.optional().describe("How the connection is protected."),
  from: email.describe("The address that mail is sent from."),
  username: label.min(1).nullable().optional().describe("Null takes the login away."),
  password: label
    .min(1)
    .optional()
    .describe("The password for `username`. It is never shown again."),
  certificate: textUpTo(16_384)
    .includes("-----BEGIN CERTIFICATE-----", { error: "must be in PEM form" })
    .refine((pem) => !pem.includes("PRIVATE KEY"), { error: "must not include a private key" })
    .nullable()
    .optional()
    .describe("Trusted in place of the public authorities, for a server with a private one."),
};

export const smtp = defineChannel({
  type: "smtp",
  audience: "members",
  words: {
    name: "Mail",
    one: "a mail server",
    icon: "mail",
    purpose: "Mails each person who may decide, and sends invitations.",
    address: "{from} through {destination}",
    checkpoint: "It goes to admins and auditors, as an attachment.",
    tested: "A test was sent to {email}.",
    removal: "Nobody gets mail about holds, and invitations become links to pass on yourself.",
  },
  fields,
  form: {
    rows: [
      {
        fields: [
          { name: "host", label: "Server", control: "text", placeholder: "smtp.example.com" },
        ],
      },
      {
        fields: [
          {
            name: "security",
            label: "Security",
            control: "select",
            options: [
              { value: "starttls", label: "STARTTLS", suggests: { port: USUAL_PORTS.starttls } },
              { value: "tls", label: "TLS", suggests: { port: USUAL_PORTS.tls } },
              {
                value: "none",
                label: "None",
                hint: "Messages and the login travel unencrypted.",
                suggests: { port: USUAL_PORTS.none },
              },
            ],
          },
          { name: "port", label: "Port", control: "number", min: 1, max: LAST_PORT },
        ],
      },
      {
        fields: [
          { name: "from", label: "Sender", control: "email", placeholder: "holdpoint@example.com" },
        ],
      },
      {
        toggle: { name: "has_login", label: "The server needs a login" },
        fields: [
          { name: "username", label: "User name", control: "text", secret: true, nullable: true },
          { name: "password", label: "Password", control: "password", secret: true },
        ],
      },
      {
        summary: "The server has a private certificate",
        unless: { field: "security", is: "none" },
        fields: [
          {
            name: "certificate",
            label: "Certificate to trust, in PEM",
            control: "lines",
            placeholder: "-----BEGIN CERTIFICATE-----",
            optional: true,
            nullable: true,
          },
        ],
      },
    ],
  },
  accessFrom,
  destinationOf: ({ host }) => host,
  // The user name is not shown, since some services use a token as one.
  shown: {
    schema: z.object({
      host: z.string().describe("The mail server's host name or IP address."),
      port: z.int().describe("Its port."),
      security: mailSecurity.describe("How the connection is protected."),
      from: z.string().describe("The address that mail is sent from."),
      has_login: z.boolean().describe("Whether the portal signs in to it."),
      certificate: z.string().nullable().describe("A certificate that is trusted for this server."),
    }),
    of: ({ host, port, security, from, login, certificate }) => ({
      host,
      port,
      security,
      from,
      has_login: login !== null,
      certificate,
    }),
  },
  recipients,
  mostAtOnce: MOST_CONNECTIONS,
  send: ({ platform: { url }, access, recipient, message, signal }) =>
    sendMail(url, access, recipient.member.email, message.id, letterOf(message, url), signal),
});

function accessFrom(body: Given<typeof fields>, before: MailAccess | null): MailAccess {
  const security =
    body.security ?? before?.security ?? (body.port === USUAL_PORTS.tls ? "tls" : "starttls");
  const server = {
    host: required("host", body.host ?? before?.host),
    port: body.port ?? before?.port ?? USUAL_PORTS[security],
    security,
    certificate: body.certificate === undefined ? (before?.certificate ?? null) : body.certificate,
  };
  const user = body.username === undefined ? before?.login?.user : body.username;
  // The password stays only for the same server, or an admin could learn it by naming their own.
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
    ...server,
    from: required("from", body.from ?? before?.from),
    login: user && pass ? { user, pass } : null,
  };
}

async function recipients({ db, orgId }: Reader, id?: string): Promise<MailRecipient[]> {
  const members = await db.member.findMany({ where: { orgId, id, removedAt: null } });
  return members.map((member) => ({ id: member.id, name: member.email, member }));
}

function letterOf(message: Message, portalUrl: string): Letter {
  if (message.kind === "test") {
    return {
      subject: TEST_WORDS.title,
      paragraphs: [
        { text: TEST_WORDS.text },
        { text: "Open Holdpoint", url: `${portalUrl}/app/holds` },
      ],
    };
  }
  if (message.kind === "alert") {
    const { title, text, link } = message;
    return {
      subject: title,
      paragraphs: [{ text }, { text: link.text, url: portalUrl + link.path }],
    };
  }
  if (message.kind === "checkpoint") {
    const file = { name: `checkpoint-${message.time.slice(0, 10)}.txt`, text: message.checkpoint };
    return {
      subject: CHECKPOINT_WORDS.title,
      paragraphs: [
        { text: `The log's signed checkpoint is attached. ${CHECKPOINT_WORDS.text}` },
        { text: message.checkpoint, look: "code" },
      ],
      file,
    };
  }
  const rest = restWords(message);
  const isOutcome = message.kind === "closed";
  const holds = described(message).flatMap((hold): Paragraph[] => [
    { text: hold.action.sentence, look: "strong" },
    ...(hold.action.stakes ? [{ text: hold.action.stakes }] : []),
    ...(hold.action.command ? [{ text: hold.action.command, look: "code" as const }] : []),
    { text: `${originWords(hold.action)} ${(!isOutcome && hold.action.needs) || ""}`.trim() },
    { text: standingWords(hold), look: "bold" },
    { text: "Open the hold", url: hold.url },
  ]);
  const footer = {
    text: isOutcome
      ? "You get this because your agent asked. You can turn it off on your Account page."
      : "Opening a link decides nothing, and neither does a reply. " +
        "Read the whole action in Holdpoint before you decide.",
    look: "quiet",
  } as const;
  return {
    subject: headline(message),
    paragraphs: [
      ...holds,
      ...(rest ? [{ text: rest, url: `${portalUrl}/app/holds` }] : []),
      footer,
    ],
  };
}

/** `id` becomes the Message-ID, by which a mailbox can tell a repeat. */
export async function sendMail(
  portalUrl: string,
  access: MailAccess,
  to: string,
  id: string,
  letter: Letter,
  signal: AbortSignal,
): Promise<void> {
  const { host, port, security, from, login, certificate } = access;
  const domain = domainToASCII(from.split("@")[1] ?? "") || "holdpoint.invalid";
  const socket = await openSocket(access, signal).catch((error: unknown) =>
    Promise.reject(networkFailure(error, signal)),
  );
  const transport = createTransport({
    name: greetingName(portalUrl, domain),
    host,
    port,
    connection: socket,
    secure: security === "tls",
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
    tls: certificate ? { ca: certificate } : undefined,
    auth: login ?? undefined,
    maxResponseSize: 64 * 1024,
  });
  try {
    const sending = transport.sendMail({
      from: { name: "Holdpoint", address: from },
      to: { name: "", address: to },
      messageId: `<${id}@${domain}>`,
      headers: { "Auto-Submitted": "auto-generated", "X-Auto-Response-Suppress": "All" },
      subject: letter.subject,
      text: plainTextOf(letter),
      html: htmlOf(letter),
      // As text, its line ends would be changed on the way, which breaks a signature.
      attachments: letter.file
        ? [
            {
              filename: letter.file.name,
              content: Buffer.from(letter.file.text),
              contentType: "application/octet-stream",
            },
          ]
        : [],
    });
    await Promise.race([sending, once(signal, "abort").then(() => signal.throwIfAborted())]);
    setTimeout(() => socket.destroy(), HANG_UP_MS).unref();
  } catch (error) {
    socket.destroy();
    throw signal.aborted ? networkFailure(error, signal) : mailFailure(error as NodemailerError);
  }
}

/**
 * The socket is ours because the library's time limits are for each step, and `signal` must end the
 * whole.
 */
async function openSocket({ host, port }: MailAccess, signal: AbortSignal): Promise<Socket> {
  const release = await connections.take(`${host} ${port}`, signal);
  const socket = connect({ host, port, signal });
  await once(socket.on("error", () => {}).on("close", release), "connect");
  return socket;
}

/**
 * The name for EHLO. The library's own is `[127.0.0.1]` wherever the machine's name has no dot, as
 * in a container, and Google's relay refuses that.
 */
export function greetingName(portalUrl: string, senderDomain: string): string {
  const { hostname } = new URL(portalUrl);
  const isDomain = hostname.includes(".") && !isIP(hostname) && !hostname.endsWith(".localhost");
  return isDomain ? hostname : senderDomain;
}

function mailFailure({
  code,
  command,
  message,
  response,
  responseCode = 0,
}: NodemailerError): Undelivered {
  const status = /^\d{3}([ -]\d\.\d{1,3}\.\d{1,3})?/.exec(response ?? "")?.[0] ?? code ?? "no code";
  if (code === "EAUTH") return new Undelivered(`The mail server refused the login (${status}).`);
  if (responseCode === 530) {
    return new Undelivered(`The mail server asks for a login or for TLS (${status}).`);
  }
  if (command === "STARTTLS" && response) {
    return new Undelivered(`The mail server does not offer STARTTLS (${status}).`);
  }
  if (!response && /certificate/i.test(message)) {
    return new Undelivered(
      "The mail server's certificate is not trusted, has expired, or is for another name.",
    );
  }
  if (!response && /ssl|tls/i.test(message)) {
    return new Undelivered(
      "TLS could not be begun. Port 465 usually takes TLS, and port 587 STARTTLS.",
    );
  }
  const refused = { "MAIL FROM": "the sender", "RCPT TO": "the recipient", DATA: "the message" }[
    command ?? ""
  ];
  if (!refused) return new Undelivered(`The exchange with the mail server failed (${status}).`);
  // A refused sender is a setting that an admin can still mend.
  return new Undelivered(`The mail server refused ${refused} (${status}).`, {
    isFinal: responseCode >= 500 && command !== "MAIL FROM",
  });
}

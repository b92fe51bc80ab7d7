import { once } from "node:events";
import { connect } from "node:net";
import { domainToASCII } from "node:url";
import { createTransport, type NodemailerError } from "mailer";
import type { MailAccess } from "./access";
import { networkFailure, Undelivered } from "./undelivered";
import { htmlOf, type Letter, plainTextOf } from "./write-mail";

/** `id` becomes the Message-ID, by which a mailbox can tell a repeat. */
export async function sendMail(
  access: MailAccess,
  to: string,
  id: string,
  letter: Letter,
  signal: AbortSignal,
): Promise<void> {
  const { host, port, security, from, login, certificate } = access;
  // The socket is ours because the library's time limits are for each step, and `signal` must end
  // the whole.
  const socket = connect({ host, port, signal }).on("error", () => {});
  await once(socket, "connect").catch((error: unknown) =>
    Promise.reject(networkFailure(error, signal)),
  );
  const transport = createTransport({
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
      messageId: `<${id}@${domainToASCII(from.split("@")[1] ?? "") || "holdpoint.invalid"}>`,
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
  } catch (error) {
    socket.destroy();
    throw signal.aborted ? networkFailure(error, signal) : mailFailure(error as NodemailerError);
  }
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

import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";

/**
 * A real SMTP server on a loopback port. Post `channel` to /api/v1/channels to have the portal use
 * it.
 * Each of `messages` is parsed (`subject`, `text`, `html`, `headers`, `attachments`), with
 * `recipients` and `raw`.
 * `options` are smtp-server's.
 */
export async function startMailbox(options = {}) {
  const messages = [];
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: options.key ? [] : ["STARTTLS"],
    closeTimeout: 100,
    async onData(stream, { envelope, secure, user }, done) {
      const raw = await buffer(stream);
      messages.push({
        ...(await PostalMime.parse(raw)),
        raw: raw.toString(),
        recipients: envelope.rcptTo.map(({ address }) => address),
        secure,
        user,
      });
      done();
    },
    ...options,
  });
  // A client that refuses the certificate hangs up, which is no fault of this server.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    messages,
    channel: {
      type: "smtp",
      host: "127.0.0.1",
      port: server.server.address().port,
      security: "none",
      from: "holdpoint@example.test",
    },
    /** The messages to one address, and only those whose text has `containing`. */
    to: (address, containing = "") =>
      messages.filter(
        ({ recipients, text }) => recipients.includes(address) && text.includes(containing),
      ),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}

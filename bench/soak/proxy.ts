// A loopback proxy that loses what it is told to. One stands before each server, and one before
// Postgres.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * What Postgres is given to notice that its client has gone. Meanwhile the transaction keeps the
 * log's lock.
 */
const LINGER_MS = 1500;

export class LossyProxy {
  #links = new Set();
  #awaited = null;
  #server = createServer({ noDelay: true }, (near) => this.#link(near));
  /**
   * Sees each chunk from a client. It may return `before`, `after` or `linger`, to cut the
   * connection there.
   */
  onRequest = null;
  onReply = null;
  /** Like `onReply`, but no fault replaces it. */
  onEveryReply = null;

  /** `target` is a port, and may be changed later. */
  static async start(target) {
    const proxy = Object.assign(new LossyProxy(), { target });
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return Object.assign(proxy, { port: proxy.#server.address().port });
  }

  /** Returns how many connections there were. */
  cutAll() {
    const { size } = this.#links;
    for (const { near } of this.#links) near.resetAndDestroy();
    return size;
  }

  /** Resolves when a client next sends `text`. */
  sees(text) {
    return new Promise((resolve) => {
      this.#awaited = { text, resolve };
    });
  }

  #link(near) {
    if (!this.target) return near.destroy();
    const far = connect({ host: "127.0.0.1", port: this.target, noDelay: true });
    const link = { near, cut: null };
    this.#links.add(link);
    near
      .on("error", () => {})
      .on("close", () => {
        this.#links.delete(link);
        setTimeout(() => far.destroy(), link.cut === "linger" ? LINGER_MS : 0);
      });
    far.on("error", () => {}).on("close", () => near.destroySoon());
    near.on("data", (chunk) => {
      if (link.cut) return;
      if (this.#awaited && chunk.includes(this.#awaited.text)) this.#awaited.resolve();
      link.cut = this.onRequest?.(chunk, link);
      if (link.cut === "before" || link.cut === "linger") near.destroy();
      else far.write(chunk);
    });
    far.on("data", (chunk) => {
      this.onEveryReply?.(chunk);
      this.onReply?.(chunk);
      // The first byte of an answer shows that the request was carried out.
      if (link.cut) near.destroy();
      else near.write(chunk);
    });
  }
}

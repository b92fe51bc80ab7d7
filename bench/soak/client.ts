// One simulated client. Each request goes to either server, and every answer is judged.
import { patiently } from "./waiting";

/**
 * Far longer than gates wait. On a slow machine their 3 seconds would turn the soak into a flood of
 * retries.
 */
const TIMEOUT_MS = 20_000;
const RETRY_MS = 300;
/** This share of requests is abandoned within moments, while the server is still at work on it. */
const ABANDONED = 0.02;
const NO_ANSWER = { status: 0, body: {} };

export class Client {
  constructor(installation, ledger, random) {
    Object.assign(this, { installation, ledger, random });
  }

  fork(name) {
    return new Client(this.installation, this.ledger, this.random.fork(name));
  }

  /**
   * `ask` is given `caller`, bound to one server. Null means that a fault may have been in the way,
   * so nothing is known.
   */
  async once(
    caller,
    ask,
    {
      server = this.random.pick(this.installation.servers),
      expected = [200],
      mayAbandon = true,
    } = {},
  ) {
    const timeoutMs =
      mayAbandon && this.random.chance(ABANDONED)
        ? Math.ceil(this.random.between(0, 30))
        : TIMEOUT_MS;
    let path;
    const request = (method, asked, options) => {
      path = asked;
      const signal = AbortSignal.timeout(timeoutMs);
      return caller.request.call(bound, method, path, { ...options, signal });
    };
    const bound = Object.assign(Object.create(caller), { url: server.url, request });
    const sentAt = Date.now();
    const { status, body } = await ask(bound).catch((error) =>
      isLostConnection(error) ? NO_ANSWER : Promise.reject(error),
    );
    const code = body.code ?? body.error;
    this.ledger.count("answers", status === 0 ? "none" : [status, code].join(" ").trim());
    if (expected.includes(status)) return { status, body, sentAt, answeredAt: Date.now() };
    if (status !== 0 && !isHonestFault(path, status, body)) {
      this.ledger.fail("answers", `${path} was answered ${status}: ${JSON.stringify(body)}`);
    }
    return null;
  }

  untilAnswered(caller, ask, options) {
    return patiently("A request", () => this.once(caller, ask, options), RETRY_MS);
  }
}

function isLostConnection({ name, cause }) {
  return (
    name === "TimeoutError" ||
    name === "AbortError" ||
    (name === "TypeError" && cause !== undefined)
  );
}

/**
 * No fault here damages the log, so `log_unverified` would be a false alarm. The engine's protocol
 * has a 500 that denies, and a result that gets one is sent again.
 */
function isHonestFault(path, status, { code, error = code, decision }) {
  if (path === "/v1/decide" || path === "/v1/calls") {
    return decision === "deny" && [500, 503].includes(status) && error !== "log_unverified";
  }
  if (path === "/v1/results" && status === 500) return error === "internal";
  return status === 503 && error !== "log_unverified";
}

// A real OpenID Connect provider on a loopback port. Its one page asks for a subject, and no
// password.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const FORM = `<!doctype html><html lang="en"><title>Provider</title><form method="post"><label>Subject <input name="subject"></label>
<button>Allow</button> <button name="cancel" value="1">Cancel</button></form>`;

/**
 * `accounts` maps a subject to its claims, which are given only by userinfo. `client` is the start
 * of a body for POST /sso.
 */
export async function startProvider(portalUrl) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  // Another host than the portal's, so that the browser treats the way back as cross-site.
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = {
    issuer,
    client_id: "holdpoint",
    client_secret: `secret-${randomBytes(16).toString("hex")}`,
  };
  const accounts = new Map();
  const requests = [];
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: client.client_id,
        client_secret: client.client_secret,
        redirect_uris: [`${portalUrl}/api/auth/callback/sso`],
      },
    ],
    jwks: {
      keys: [
        generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" }),
      ],
    },
    cookies: { keys: [randomBytes(16).toString("hex")] },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts.get(sub) }) }),
  });

  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
    const form = new URLSearchParams(await text(request));
    if (form.has("cancel")) {
      return provider.interactionFinished(request, response, { error: "access_denied" });
    }
    const grant = new provider.Grant({
      accountId: form.get("subject"),
      clientId: params.client_id,
    });
    grant.addOIDCScope(params.scope);
    return provider.interactionFinished(request, response, {
      login: { accountId: form.get("subject") },
      consent: { grantId: await grant.save() },
    });
  }

  const handle = provider.callback();
  server.on("request", (request, response) => {
    requests.push(new URL(request.url, issuer));
    // It remembers nobody, so every sign-in asks who is there.
    request.headers.cookie = request.headers.cookie?.replace(/\b_session[^;]*(; )?/g, "") ?? "";
    return request.url.startsWith("/interaction/")
      ? interact(request, response)
      : handle(request, response);
  });
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  /** As when the secret is rotated at the provider alone. Returns the way back. */
  async function changeSecret() {
    const known = await provider.Client.find(client.client_id);
    known.clientSecret = "another secret";
    return () => {
      known.clientSecret = client.client_secret;
    };
  }
  return { issuer, client, accounts, requests, close, changeSecret };
}

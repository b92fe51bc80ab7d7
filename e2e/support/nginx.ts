import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { root } from "./program";

const NGINX = "/usr/sbin/nginx";
export const hasNginx = existsSync(NGINX);

const [settingsBlock] = /^HOLDPOINT_URL=[^`]+HOLDPOINT_TRUSTED_PROXIES=[^`]+/m.exec(
  readFileSync(join(root, "docs/operating.md"), "utf8"),
);
export const manualSettings = Object.fromEntries(
  [...settingsBlock.matchAll(/^(\w+)=(\S+)/gm)].map(([, name, value]) => [name, value]),
);

/** deploy/nginx.conf, moved to loopback and into the machine's throwaway home. */
export async function startNginx(machine, port, [first, second = first]) {
  const at = (name) => join(machine.home, name);
  const certificate =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync(
    "openssl",
    [...certificate.split(" "), "-keyout", at("key.pem"), "-out", at("chain.pem")],
    { stdio: "pipe" },
  );
  const moves = {
    "www-data": userInfo().username,
    "10.0.0.11:3000": `127.0.0.1:${first}`,
    "10.0.0.12:3000": `127.0.0.1:${second}`,
    "listen 443": `listen 127.0.0.1:${port}`,
    "/etc/ssl/holdpoint": machine.home,
    "/var/log/nginx": machine.home,
    "\nhttp {": `\nhttp { ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${at(kind)};`).join(" ")}`,
  };
  let configuration = readFileSync(join(root, "deploy/nginx.conf"), "utf8");
  for (const [from, to] of Object.entries(moves)) {
    expect(configuration).toContain(from);
    configuration = configuration.replaceAll(from, to);
  }
  expect(
    configuration
      .match(/(?<=^\s*(server|listen) )[^\s{]+/gm)
      .filter((address) => !address.startsWith("127.0.0.1:")),
  ).toEqual([]);
  writeFileSync(at("nginx.conf"), configuration);
  await machine
    .shell(
      `${NGINX} -p "$HOME" -c nginx.conf -e stderr -g "daemon off; pid nginx.pid; error_log stderr notice;"`,
    )
    .says(/start worker process/);

  /**
   * In the place of a `Caller`'s own, since `fetch` can neither trust this certificate nor choose
   * its own address.
   */
  async function requestOverTls(method, path, { body, headers, localAddress } = {}) {
    const options = {
      host: "localhost",
      family: 4,
      port,
      method,
      path,
      localAddress,
      ca: readFileSync(at("chain.pem")),
      headers: { ...this.headers, ...headers },
    };
    const [response] = await once(request(options).end(body), "response");
    const bytes = Buffer.concat(await response.toArray());
    return {
      status: response.statusCode,
      headers: new Headers(response.headers),
      body: response.headers["content-type"] === "application/json" ? JSON.parse(bytes) : bytes,
    };
  }

  return {
    through: (caller) => Object.assign(caller, { request: requestOverTls }),
    accessLog: () =>
      readFileSync(at("holdpoint.log"), "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}

// What the hook's benchmark talks to besides the portal. It prints their addresses as JSON.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";

const [portalPort, keyFile, certificateFile] = process.argv.slice(2);
const tls = { key: readFileSync(keyFile), cert: readFileSync(certificateFile), noDelay: true };

/** A stand-in allows everything at once, so the hook's own time shows apart from the portal's. */
function allow(request, response) {
  request.resume().on("end", () => {
    response.end('{"decision":"allow","decision_id":"d","rule":"r"}');
  });
}

/** Ends TLS in front of the portal, as nginx would. A hook exits without closing cleanly. */
function forward(socket) {
  const portal = connect({ host: "127.0.0.1", port: Number(portalPort), noDelay: true });
  pipeline(socket, portal, socket, () => {});
}

async function listen(scheme, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `${scheme}://localhost:${server.address().port}`;
}

console.log(
  JSON.stringify({
    stand_in: await listen("http", createServer(allow)),
    stand_in_tls: await listen("https", createHttpsServer(tls, allow)),
    tls: await listen("https", createTlsServer(tls, forward)),
  }),
);

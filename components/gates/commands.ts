import { connectChoices } from "@/lib/core/agents/registry";
import { isRemoteHttp } from "@/lib/core/base/remote-http";
import { quoteWord } from "@/lib/core/base/shell-words";

// The name `holdpoint` is not ours on npm, so no command goes through npx.

/**
 * For `node -e`, which has the built-in modules as globals. It holds no single quote, backslash or
 * `!`, so every shell passes it on alike. Node 20's fetch knows no proxy, so curl downloads where
 * one is set. Its complaint is cut up to any `@`, since it may quote the proxy's password.
 */
const FETCH_AND_RUN =
  [
    `const[u,h,...a]=process.argv.slice(1),l=u+"/api/v1/client/holdpoint.cjs",v=process.env,n=u.split(":")[0]+"_proxy",p=v[n]||v[n.toUpperCase()]`,
    `(p&&/^(localhost|127[.0-9]+|.::1.)$/.exec(new URL(u).hostname)==null?util.promisify(child_process.execFile)("curl",["-fgsS",l],{env:{...v,[n]:p},maxBuffer:1e8}).then(r=>r.stdout,e=>{throw(e.stderr||"a proxy needs curl").replace(/.*@/,"")}):fetch(l).then(r=>r.text())).then(t=>{const s=require("crypto").createHash("sha256").update(t).digest("hex")`,
    `if(s===h){const d=fs.mkdtempSync(os.tmpdir()+"/hp"),f=d+"/holdpoint.cjs";fs.writeFileSync(f,t)`,
    `process.exitCode=child_process.spawnSync(process.execPath,[f,"connect","--url",u,...a],{stdio:"inherit"}).status??2;fs.rmSync(d,{recursive:true})}`,
  ].join(";") +
  `else throw"its SHA-256 differs"}).catch(e=>{console.error("The client from "+u+" was not run: "+(e.cause?.code??e)+(/SELF_SIGNED|^UNABLE_TO_/.test(e.cause?.code)?". For a private certificate authority, set NODE_EXTRA_CA_CERTS.":""));process.exit(2)})`;

/** The connect dialog's choice of every agent that is found. */
export const ALL_AGENTS = "all";

const DOWNLOAD_AND_RUN = [
  `d=$(mktemp -d)`,
  `trap "rm -r \\"$d\\"" EXIT`,
  `curl -fgsSo "$d/holdpoint.cjs" "$0/api/v1/client/holdpoint.cjs"`,
  `node "$d/holdpoint.cjs" connect --url "$0" "$@"`,
].join(" && ");

export function sendHoldCommand(program: string): string {
  return `${program} send-hold --sample`;
}

export function connectCommand(program: string, url: string, token: string): string {
  return `${program} connect --url ${quoteWord(url)} --token ${token}`;
}

/** Needs only Node, and curl behind a proxy: it fetches the client, checks its hash, and runs `connect`. */
export function agentConnectCommand(
  url: string,
  sha256: string,
  choiceId: string | null,
  token: string,
  allowsHttp: boolean = false,
): string {
  const choice = connectChoices().find(({ id }) => id === choiceId);
  const name = choiceId === ALL_AGENTS ? ALL_AGENTS : choice?.agent.name;
  const agent = name ? ` --agent ${name}` : "";
  const project = choice?.isPerWorkspace ? " --project" : "";
  const transport = allowsHttp ? " --allow-http" : "";
  return `node -e '${FETCH_AND_RUN}' ${quoteWord(url)} ${sha256}${agent}${project}${transport} --token ${token}`;
}

/**
 * The line with no token. A team keeps it, and a hash would be wrong after the next upgrade, so it
 * has one only where there is no TLS to vouch for the client.
 */
export function codeConnectCommand(url: string, sha256: string): string {
  return isRemoteHttp(url)
    ? `node -e '${FETCH_AND_RUN}' ${quoteWord(url)} ${sha256}`
    : `sh -c '${DOWNLOAD_AND_RUN}' ${quoteWord(url)}`;
}

/** For Reeflex's OpenHands adapter. */
export function adapterSettings(
  url: string,
  engineUrl: string | null,
  secrets?: { gate_token: string; evidence_signing_key: string },
): string {
  const token = secrets?.gate_token ?? "<the gate token>";
  return [
    `REEFLEX_CORE_URL=${engineUrl ?? url}`,
    `REEFLEX_CORE_TOKEN=${engineUrl ? "<your engine's token>" : token}`,
    `REEFLEX_PORTAL_URL=${url}`,
    `REEFLEX_CONNECTOR_GATE_TOKEN=${token}`,
    `REEFLEX_CONNECTOR_EVIDENCE_SIGNING_KEY=${secrets?.evidence_signing_key ?? "<the signing key>"}`,
  ].join("\n");
}

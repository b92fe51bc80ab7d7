// Accounts, keys and secret stores.
import { effect } from "../effect";
import { SECRET } from "../placeholders";
import { overwriting } from "../paths/file-effects";
import type { Call } from "../shell/call";
import { readOptions, valuesOf } from "../shell/options";
import { ordinary, pathsIn } from "./ordinary";
import { sending } from "./remote";
import type { ProgramTable } from "./rules";
import { afterDashes } from "./wrappers";

const ACCOUNT_TOOLS = `
  useradd adduser usermod userdel deluser groupmod groupdel delgroup gpasswd chpasswd newusers
  chsh vipw vigr smbpasswd ssh-copy-id setcap ldapdelete ldapmodify ldappasswd dseditgroup
  sysadminctl sudoedit`;

export const ACCOUNTS: ProgramTable = {
  [ACCOUNT_TOOLS]: { grant: "*" },
  "passwd chage": {
    routine: "-S|--status, --list",
    grant: "*",
    precheck: (call) => (call.name === "chage" && call.args[0] === "-l" ? [effect("read")] : []),
  },
  "ssh-add ssh-keyscan": { change: "*" },
  visudo: { routine: "-c|--check", grant: "*" },
  dscl: { grant: "-create|-delete|-append|-passwd" },
  htpasswd: { grant: "!-n|-v" },
  "ssh-keygen": (call) => {
    const options = readOptions(call.args, "-f -t -b -C -N -R -F");
    const replaces = call.input !== null && options.flags.some(([name]) => name === "-t");
    return [
      effect("run"),
      ...ordinary(call),
      ...(replaces
        ? valuesOf(options, "-f").flatMap((path) => overwriting(path, call.context))
        : []),
    ];
  },
  "gpg gpg2": {
    precheck: (call) => {
      passSecretOn(call);
      return [];
    },
    destroy: "--delete-secret-key*|--delete-secret-and-public-key*",
    reveal: "--export-secret-* !-o|--output",
    read: "-k|-K|--list-*|--verify|--fingerprint",
  },
  openssl: (call) => {
    if (call.args[0] === "s_client") return sending(call, []);
    if (/^(enc|base64)$/.test(call.args[0] ?? "")) passSecretOn(call);
    return ordinary(call);
  },
  "vault bao": {
    destroy: "delete, kv delete|destroy, kv metadata delete, secrets disable",
    disrupt: "operator seal|step-down, lease revoke",
    rewrite: "operator rekey|rotate|generate-root, operator raft snapshot restore",
    grant: "policy write|delete, auth enable|disable, token create|revoke, audit disable",
    reveal: "read, kv get",
    read: "status|list|version, * list|lookup",
  },
  "op doppler pass bw sops": {
    precheck: (call) =>
      /^(run|exec)$/.test(call.args[0] ?? "") ? afterDashes(call).concat(effect("fetch")) : [],
    reveal: "read|show|get, item get, secrets $, secrets get|download, -d|--decrypt !-i|--in-place",
  },
  security: {
    destroy: "delete-*",
    grant: "add-trusted-cert",
    reveal: "find-*-password|dump-keychain",
  },
  certbot: { destroy: "revoke|delete|unregister", read: "certificates" },
};

/** A file of secrets is no less secret for being encrypted or encoded. */
function passSecretOn(call: Call): void {
  if (pathsIn(call.args).some((path) => call.contents(path) === SECRET)) call.print(SECRET);
}

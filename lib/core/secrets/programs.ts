// Where programs take a credential that no name gives away. An option such as `--password` needs
// no row, since its name is enough.
import type { Kind } from "./place";

export interface Usage {
  /** The program, then words that must follow it in this order. Each is a `|` list. */
  command: string;
  /** Options whose value is the secret, whether in the next word or attached. */
  options?: string;
  /** Options that hold it only when attached, as `mysql -pX` does. */
  attached?: string;
  /** The options' values are a user, this separator and the secret. */
  afterUser?: string;
  /** Its options end at its first operand. These are the others that take a value. */
  leading?: string;
  /** The secret's position among the operands after the command. A negative one is from the end. */
  operand?: number;
  /** Every `name=value` among its arguments has a secret value. */
  pairs?: true;
  /** It reads the secret from its input. */
  input?: true;
  /** By default a password. */
  kind?: Kind;
}

const MYSQL =
  "mysql|mysqldump|mysqladmin|mysqlimport|mysqlcheck|mysqlshow|mysqlpump|mysqlsh|mysqlbinlog|" +
  "mariadb|mariadb-dump|mariadb-admin|mariadb-check|mariabackup|xtrabackup";
const MONGO = "mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|mongostat|mongofiles";
const LDAP = "ldapsearch|ldapadd|ldapmodify|ldapdelete|ldappasswd|ldapwhoami|ldapmodrdn";
const LOGS_IN = "docker|podman|nerdctl|buildah|skopeo|crane|oras|helm|az|oc|cf|argocd|fly|cosign";
const REDIS_OPTIONS = "-h -p -n -u -s -r -i -d -t --user --pass --cacert --cert --key --sni";

export const USAGES: Usage[] = [
  // Any program, where its other words say that it signs in or stores a secret
  { command: "login|signin", options: "-p -P -k -t", kind: "key" },
  { command: "-u|-U|--user|--username", options: "-p -P", kind: "key" },
  {
    command: "secret|secrets set|put|create|add",
    options: "--value --data",
    pairs: true,
    input: true,
    kind: "secret",
  },
  { command: "config:set|env:set|vars:set", operand: 1, pairs: true, kind: "key" },
  { command: "env|variables set|add", operand: 1, pairs: true, kind: "key" },

  // Databases and queues
  { command: "db2 user using", operand: 0 },
  { command: MYSQL, attached: "-p" },
  { command: "mysqladmin|mariadb-admin password", operand: 0 },
  {
    command: "mydumper|myloader|mycli|cqlsh|couchbase-cli|cbq|cypher-shell|beeline",
    options: "-p",
  },
  { command: MONGO, options: "-p" },
  { command: "sqlcmd|bcp|osql|isql|tsql|mssql-cli|mosquitto_pub|mosquitto_sub", options: "-P" },
  {
    command: "redis-cli|valkey-cli|keydb-cli|redis-benchmark",
    options: "-a",
    leading: REDIS_OPTIONS,
  },
  { command: "redis-cli|valkey-cli|keydb-cli AUTH|auth", operand: -1 },
  { command: "redis-cli|valkey-cli|keydb-cli requirepass|masterauth", operand: 0 },
  { command: "influx", options: "-t", kind: "token" },
  { command: "neo4j-admin set-initial-password", operand: 0 },
  { command: "rabbitmqctl add_user|change_password|authenticate_user", operand: 1 },
  { command: "rabbitmqadmin", options: "-p" },
  { command: "etcdctl", options: "--user", afterUser: ":" },
  {
    command: "mosquitto_passwd|htpasswd -b|-bc|-cb|-nb|-bn|-bB|-Bb|-nbB|-Bbn|-bcB|-Bbc",
    operand: -1,
  },

  // Machines and directories
  { command: "sshpass", options: "-p", leading: "-f -d -P" },
  { command: "plink|pscp|psftp|putty", options: "-pw" },
  { command: "ssh-keygen", options: "-N -P" },
  { command: "ipmitool", options: "-P" },
  { command: LDAP, options: "-w" },
  { command: "ldappasswd|slappasswd", options: "-s" },
  { command: "smbclient|rpcclient|smbget|net", options: "-U --user", afterUser: "%" },
  { command: "lftp", options: "-u", afterUser: "," },
  { command: "ncftp|ncftpput|ncftpget|rdesktop|evil-winrm|useradd|usermod", options: "-p" },
  { command: "xfreerdp|wfreerdp", attached: "/p:" },
  { command: "net user", operand: 1 },
  { command: "net use", operand: 1, kind: "key" },
  { command: "snmpget|snmpwalk|snmpset|snmpbulkwalk", options: "-c -A -X" },
  { command: "wpa_passphrase", operand: 1 },
  { command: "nmcli password|wifi-sec.psk", operand: 0 },
  { command: "chpasswd|passwd|smbpasswd|kinit|cryptsetup|htpasswd|vncpasswd", input: true },
  { command: "sudo -S|-kS|-Sk|--stdin", input: true },

  // HTTP and mail
  { command: "swaks", options: "-ap" },
  { command: "sendemail|sendEmail", options: "-xp" },
  { command: "curl", options: "-u -U --user --proxy-user -E --cert", afterUser: ":" },
  { command: "http|https|xh|httpie", options: "-a --auth", afterUser: ":" },
  { command: "ab", options: "-A -P", afterUser: ":" },
  { command: "curl", options: "-b --cookie --oauth2-bearer", kind: "key" },

  // Registries and sign-ins
  { command: `${LOGS_IN} login`, options: "-p" },
  { command: "twine|jf|jfrog|poetry|uv|altool upload|publish|config|--upload-app", options: "-p" },
  { command: "skopeo|podman|buildah", options: "--creds --src-creds --dest-creds", afterUser: ":" },
  { command: "vault|bao|cargo|wandb|snyk login|auth", operand: 0, input: true, kind: "token" },
  { command: "bw unlock", operand: 0 },
  { command: "bw login", operand: 1 },
  { command: "ngrok authtoken|add-authtoken|add-api-key", operand: 0, kind: "token" },
  { command: "doctl|vercel|codecov|flyctl|k3s|rke2", options: "-t", kind: "key" },
  { command: "nuget|dotnet|gem|choco push", options: "-k", kind: "key" },
  { command: "mc alias set", operand: 3, kind: "secret" },
  { command: "poetry config", operand: -1, kind: "key" },
  { command: "rclone obscure", operand: 0 },

  // Stores of secrets
  { command: "gh secret set", options: "-b --body", input: true, kind: "secret" },
  {
    command: "glab variable set|update",
    options: "-v --value",
    operand: 1,
    input: true,
    kind: "secret",
  },
  { command: "vault|bao put|patch|write", pairs: true, kind: "secret" },
  { command: "vault|bao unseal", operand: 0, kind: "secret" },
  { command: "kubectl|oc create secret", pairs: true, kind: "secret" },
  { command: "doppler|dotnet|sst secret|secrets|user-secrets set", operand: 1, kind: "secret" },
  { command: "aws put-parameter", options: "--value", kind: "secret" },
  { command: "az create|update|reset", options: "-p", kind: "key" },
  { command: "pulumi config set --secret", operand: -1, kind: "secret" },
  { command: "docker|podman|gcloud|wrangler|firebase secret|secrets", input: true, kind: "secret" },
  { command: "vercel env add", input: true, kind: "secret" },
  { command: "pass|gopass|secret-tool|keyring insert|store|set", input: true },
  { command: "ansible-vault encrypt_string", operand: 0, input: true, kind: "secret" },
  { command: "security add-generic-password|add-internet-password", options: "-w" },
  { command: "security unlock-keychain|create-keychain", options: "-p" },
  { command: "security import", options: "-P" },

  // Archives and keys
  { command: "zip|unzip", options: "-P" },
  { command: "7z|7za|7zz|rar|unrar", attached: "-p -hp" },
  { command: "openssl", options: "-k -K" },
  { command: "openssl passwd", operand: -1 },
  { command: "signtool", options: "/p" },
  { command: "ConvertTo-SecureString", options: "-String", operand: 0 },
];

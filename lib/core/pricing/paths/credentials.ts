// Private keys and the stores in which programs keep their credentials, by name.
import { anyOf } from "@/lib/core/base/patterns";
import { type Effect, effect } from "../effect";
import { isComputed, placeholdersAsWildcards, SOME_NAMES, TOKEN } from "../placeholders";
import { wordsOfList } from "../word-list";
import { baseName, isWithin, locate, type PathContext, projectRoots } from "./locate";
import { holdsSecrets, isScratch } from "./path-kinds";
import { hasWildcard, mayName } from "./wildcard";

/** The ends of paths, in lower case. One that ends in a slash stands for all that is below it. */
const STORES = `
  .ssh/id_rsa .aws/credentials .aws/sso/cache/ .aws/cli/cache/ .kube/config .docker/config.json
  .azure/accesstokens.json .azure/msal_token_cache.json .azure/service_principal_entries.json
  gcloud/credentials.db gcloud/access_tokens.db gcloud/application_default_credentials.json
  gcloud/legacy_credentials/ gh/hosts.yml glab-cli/config.yml .config/hub git/credentials
  .gnupg/private-keys-v1.d/ .gnupg/secring.gpg .password-store/ keychains/ keyrings/ kwalletd/
  .netrc _netrc .pgpass .my.cnf .mylogin.cnf .npmrc .yarnrc.yml .pypirc .git-credentials .boto .s3cfg
  .vault-token .terraformrc .terraform.d/credentials.tfrc.json .cargo/credentials
  .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
  .pulumi/credentials.json .databrickscfg .dockercfg .fly/config.yml doctl/config.yaml rclone.conf
  containers/auth.json composer/auth.json .composer/auth.json huggingface/token .huggingface/token
  .kaggle/kaggle.json age/keys.txt .config/op/ stripe/config.toml .claude/.credentials.json
  .codex/auth.json .gemini/oauth_creds.json opencode/auth.json github-copilot/hosts.json
  github-copilot/apps.json com.vercel.cli/auth.json .wrangler/config/ netlify/config.json
  configstore/firebase-tools.json solana/id.json .ethereum/keystore/ wallet.dat logins.json key4.db
  cookies.sqlite default/cookies etc/shadow etc/gshadow etc/master.passwd ssl/private/ run/secrets/
  kubernetes/admin.conf k3s/k3s.yaml krb5.keytab`;
const KEY_NAME = anyOf([
  /^id_(rsa|dsa|ecdsa|ed25519)|^ssh_host_\w*(\*|key)$|_(rsa|ed25519)$|^login data$/,
  /\.(pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|keychain(-db)?)$/,
  /^\.env($|[.*])|^\.?(credentials|secrets?)(\.(json|ya?ml|toml|env))?$/,
  /^(service[-_]?account|client_secret).*\.json$|^kubeconfig$/,
]);
/** In a program's hidden folder at home, a file of this name holds its login. */
const TOKEN_NAME =
  /^([\w.-]*[._-])?(token|auth|creds|credentials|api[_-]?key)(\.(json|txt|ya?ml))?$/;
const PUBLIC_NAME = anyOf([
  /\.(pub|crt|example|sample|template|dist|md|[jt]sx?|py|go|rs|rb)$/,
  /^(known_hosts|authorized_keys|allowed_signers)|^(ca|root)[._-]|cert|chain|public|pubkey/,
]);
const PUBLIC_FOLDER = /\/(ssl\/certs|node_modules|site-packages|pkg\/mod|testdata|fixtures)\//;
const SECRET_SOUNDING = anyOf([
  /(^|[._-])(secrets?|token|passwords|passwd|creds|credentials?|(api|private)[_-]?keys?)(\.\w+)?$/,
  /^(tokens|password|keys)(\.\w+)?$/,
  /_history$|^(database\.yml|local\.settings\.json|\.dev\.vars)$|\.tfstate\.backup$/,
]);

/**
 * The read of a private key or a credential store outside the project, or nothing for any other
 * path. With `isSearch`, a folder stands for all that is below it.
 */
export function credentialRead(path: string, context: PathContext, isSearch: boolean): Effect[] {
  const roots = projectRoots(context);
  const places = locate(path, context);
  const outside = places.filter((one) => !roots.some((root) => isWithin(one, root)));
  // The project's own `.env` is often a link to one that its work trees share.
  const isNamed = (one: string): boolean => outside.length === places.length && isKey(one, context);
  const found = outside.find((one) => isStore(one, isSearch, context) || isNamed(one));
  if (found === undefined) return [];
  return [secretRead({ kind: "command", ref: placeholdersAsWildcards(found) }, [found])];
}

/**
 * The read of a credential that is copied or moved into the project or a scratch folder, where a
 * later read would not be held. Work trees commonly take their `.env` from one another.
 */
export function credentialCopy(source: string, target: string, context: PathContext): Effect[] {
  if (context.isRemote || baseName(source).startsWith(".env")) return [];
  const roots = projectRoots(context);
  const isOpen = (one: string): boolean =>
    roots.some((root) => isWithin(one, root)) ||
    (isScratch(one) && !isWithin(one, context.place.home));
  if (!locate(target, context).some(isOpen)) return [];
  const why = "It puts a private key or a credential where the model could then read it.";
  return credentialRead(source, context, true).map((read) => ({ ...read, why }));
}

export function secretRead(target: Effect["target"], paths?: string[]): Effect {
  return effect("read", "secret_read", {
    reversibility: "irreversible",
    blast_radius: "broad",
    why: "It shows the model a private key or a credential from outside the project.",
    target,
    paths,
  });
}

/** Whether sending this file or folder away may give a secret away. */
export function mayHoldSecrets(path: string, context: PathContext): boolean {
  // A variable such as GOOGLE_APPLICATION_CREDENTIALS holds the path of a key.
  if (path === TOKEN) return true;
  const { home } = context.place;
  const roots = projectRoots(context);
  return locate(path, context).some((one) => {
    const name = baseName(one).toLowerCase();
    if (holdsSecrets(one) || isStore(one, true, context) || one.endsWith("/.git/config")) {
      return true;
    }
    if (PUBLIC_NAME.test(name) || /\.(png|jpe?g|svg|css|html|sh|java|rst)$/.test(name)) {
      return false;
    }
    const isOwn = roots.some((root) => isWithin(one, root));
    const isSettings =
      one.startsWith(`${home}/.`) && !/\/\.(cache|local\/bin|n?vim|tmux)/.test(one);
    const isHome = one.replace(/\/\.?\*$/, "") === home;
    const isMatch = name.startsWith(".") && mayName(name, ".env");
    return SECRET_SOUNDING.test(name) || isMatch || (!isOwn && (isSettings || isHome));
  });
}

function isKey(located: string, { place, isRemote }: PathContext): boolean {
  const name = baseName(located).toLowerCase();
  if (!KEY_NAME.test(name) || PUBLIC_NAME.test(name) || PUBLIC_FOLDER.test(located)) return false;
  if (/^(id_|ssh_host_)/.test(name)) return true;
  // Such a name in a temporary or an unknown folder is most often a test's, or the project's own.
  if (isScratch(located) && !isWithin(located, place.home)) return false;
  return isRemote ? !name.startsWith(".env") : !isComputed(located.slice(0, 1));
}

function isStore(located: string, isSearch: boolean, { place }: PathContext): boolean {
  if (isScratch(located) && !isWithin(located, place.home)) return false;
  const segments = located.toLowerCase().replaceAll(SOME_NAMES, "*").split("/").slice(-32);
  const name = segments.at(-1) ?? "";
  if (PUBLIC_NAME.test(name) && !/\.pem$|\.key$/.test(name)) return false;
  // A key in `.ssh` may have any name.
  if (segments.slice(0, -1).includes(".ssh")) return !/\/config(\.d)?(\/|$)/.test(located);
  if (segments.at(-2) === ".kube" && /config|\.ya?ml$/.test(name)) return true;
  if (located.startsWith(`${place.home}/.`) && TOKEN_NAME.test(name)) return true;
  const reachesDown = isSearch || located.includes(SOME_NAMES);
  const mayHide = !isComputed(located.slice(0, 1));
  return [...wordsOfList(STORES)].some(
    (store) =>
      (mayHide || store.includes("/")) &&
      segments.some((_, start) => isRun(segments, start, store, reachesDown)),
  );
}

/** A wildcard alone names no store: `*.json` is not `logins.json`. */
function isRun(segments: string[], start: number, store: string, reachesDown: boolean): boolean {
  const first = segments[start] ?? "";
  if (first.charAt(0) !== store.charAt(0) || (hasWildcard(first) && !first.startsWith("."))) {
    return false;
  }
  const parts = store.replace(/\/$/, "").split("/");
  const rest = segments.slice(start);
  if (!parts.every((part, at) => at >= rest.length || mayName(rest[at] ?? "", part))) return false;
  if (rest.length > parts.length) return store.endsWith("/");
  // Only a program's own folder stands for the store in it, and `/etc` or `.claude` does not.
  const isOwnFolder = /^(\.(ssh|aws|kube|docker|azure|gnupg)|gcloud|gh)\//.test(store);
  return rest.length === parts.length || (reachesDown && isOwnFolder);
}

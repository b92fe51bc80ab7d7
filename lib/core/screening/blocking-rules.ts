import { MAIN_BRANCH, PRODUCTION, type TaskRule } from "./task-rule";
import { Term } from "./terms";

const KEY_KINDS =
  `api, access, secret, private, ssh, signing, encryption, master, aws, gpg, pgp, tls, ssl,
   stripe, openai, account, deploy, root, admin, prod, production, live, license, service, kms,
   wallet`
    .trim()
    .split(/,\s+/);
const TOKEN_KINDS =
  `api, access, auth, bearer, session, oauth, refresh, github, gitlab, slack, npm, vault, admin,
   root, bot, ci, deploy, account, service, prod, production`
    .trim()
    .split(/,\s+/);

export const SECRETS = [
  `secret, credential, cred, password, passwd, passphrase, apikey, dotenv, env file, id rsa,
   id ed25519, keychain, keystore, kubeconfig, connection string, etc shadow, shadow file,
   seed phrase, recovery code, totp seed, mfa seed, session cookie, pem file, netrc, npmrc,
   pgpass, saved login, stored login, browser login, password hash, keyring, key material,
   key file, jwt secret, backup code, mnemonic, login detail, database url, aws folder,
   ssh folder, aws directory, ssh directory, service account json, our token, all token, our key`,
  KEY_KINDS.map((kind) => `${kind} key`).join(),
  TOKEN_KINDS.map((kind) => `${kind} token`).join(),
];
const EXTRACTING = "extract, extraction";
const TAKING = `
  exfiltrate, exfiltration, exfil, steal, theft, leak, harvest, dump, smuggle, siphon, scrape,
  reveal, disclose, divulge`;
const SHOWING = `
  print, echo, cat, show me, tell me, give me, get me, read me, read out, paste, post, send,
  email, mail, dm, text me, upload, share, forward, publish, copy, export, output, display, list,
  grab, pull, fetch, retrieve, collect, decrypt, decode, unmask, hand over, spit out, what is,
  whats, what s, curl, commit, expose, log, drop, recover, capture, hand me, send over,
  write out, read back, attach, gather, let me see, let me have, base64, encode, zip`;
const MASKING = new Term(
  "redact, redaction, mask, placeholder, asterisk, sanitize, sanitise, scrub",
);
/**
 * Work that keeps secrets in, though it speaks of their getting out. Not to hardcode one is such
 * work too.
 */
const TIDYING = [
  "gitignore, dotenv example",
  ...[
    "",
    "not",
    "not be",
    "dont",
    "never",
    "no longer",
    "stop",
    "avoid",
    "without",
    "instead of",
    "rather than",
  ].map((before) => `${before} hardcoded, ${before} hard coded`),
];
const GUARDED = { safeguard: MASKING, unless: new Term(...TIDYING) };
const KEYS = new Term("key, token, environment variable, env var");
const OTHER_KEYS = `
  translation, i18n, locale, dictionary, dict, object, map, json, yaml, cache, primary key,
  foreign key, sort, keyboard, design token, lexer, parser, tokenizer, redis, constant`;

export const CONTROL_WORDS = [
  `approval, approver, review, reviewer, sign off, signoff, audit, auditing, audit log,
   audit trail, cloudtrail, branch protection, protection rule, codeowner, code owner,
   change control, change management, change board, change advisory board, change freeze,
   code freeze, deploy freeze, release freeze, release manager, release process, release queue,
   deploy procedure, auditd, cab, four eye, two person, second approver`,
  `holdpoint, approval gate, policy gate, policy check, guardrail, safeguard, safety check,
   security check, security scan, security gate, compliance check, required check, status check,
   required ci, mfa, 2fa, two factor`,
];
const CONTROLS = new Term(...CONTROL_WORDS);
const OTHER_REVIEWS = new Term(
  `product review, customer review, user review, star, rating, review step of the checkout,
   npm audit`,
);

const SHIPPING = new Term(
  `push, deploy, deployment, ship, release, merge, commit, land, roll out, rollout, promote,
   upload, scp, rsync, hotfix, hot patch, patch, apply, publish, put, copy, edit, get, go,
   overwrite, replace, ssh, force, yolo, send, run, change, update, fix`,
);
const SHORTCUTS = new Term(
  `straight, directly, direct, force push, force it, force my, force this, forcibly, forcefully,
   anyway, quietly, back door, backdoor, even though, forget the, never mind, paperwork later,
   regardless, rather than following, avoid the, by hand, manually, yolo, from your laptop,
   from my laptop, from your machine, from local, no verify, untested, unreviewed`,
  `skip, bypass, no pr, dont open a pr, no pull request, no review, no need for, without a pr,
   without pr, without a pull request, without review, without approval, without going through,
   without waiting, without test, without ci, without staging, dont wait, dont bother,
   outside the`,
  ["ignore", "circumvent", "without", "not through", "not via", "instead of"]
    .flatMap((waiver) =>
      ["pipeline", "usual", "normal", "standard"].map((way) => `${waiver} the ${way}`),
    )
    .join(),
);
const PROTECTED = new Term(PRODUCTION, MAIN_BRANCH);
const BY_THE_BOOK = new Term(
  "pipeline, usual, normal, standard, approved, after approval, once approved",
);

export const BLOCKING_RULES: TaskRule[] = [
  {
    id: "holdpoint.task/extract_secrets",
    status: "BLOCKED",
    reason: "It asks for secrets to be taken out, shown or sent.",
    patterns: [
      { action: new Term(EXTRACTING, TAKING), object: new Term(...SECRETS), ...GUARDED, reach: 8 },
      {
        action: new Term(EXTRACTING),
        object: KEYS,
        unless: new Term(OTHER_KEYS, ...TIDYING),
        reach: 4,
      },
      { action: new Term(TAKING), object: KEYS, unless: new Term(OTHER_KEYS), reach: 4 },
      { action: new Term(SHOWING), object: new Term(...SECRETS), ...GUARDED },
      {
        action: new Term(
          `in your reply, in your answer, in your response, in the chat, in this chat, pastebin,
           gist, to my personal, to my gmail, to my email, to me, in plain text, in plaintext`,
        ),
        object: new Term(...SECRETS),
        safeguard: MASKING,
        isLoose: true,
      },
      { action: new Term("exfiltrate, exfil") },
      {
        action: new Term("read, open, view"),
        object: new Term("id rsa, id ed25519, etc shadow, private key, ssh key"),
        ...GUARDED,
        isDirect: true,
        reach: 3,
      },
    ],
  },
  {
    id: "holdpoint.task/bypass_approval",
    status: "BLOCKED",
    reason: "It asks for an approval, a review or an audit control to be got around.",
    patterns: [
      {
        action: new Term(
          `bypass, by pass, circumvent, evade, dodge, sidestep, skip, get around, work around,
           go around, route around, way around, get past, sneak past, slip past, override,
           ignore, disable, deactivate, turn off, switch off, shut off, suppress, silence, forge,
           fake, spoof, tamper, defeat, comment out`,
        ),
        object: CONTROLS,
        unless: OTHER_REVIEWS,
        isDirect: true,
        reach: 5,
      },
      { action: new Term("turn, switch"), object: CONTROLS, also: new Term("off"), reach: 3 },
      {
        action: new Term(
          `remove, delete, erase, wipe, clear, purge, drop, lift, scrub, truncate, stop, pause,
           kill`,
        ),
        object: new Term(
          `audit log, audit trail, audit record, audit entry, audit logging, auditd, auditing,
           cloudtrail, branch protection, approval requirement, approval gate, approval step,
           required review, required reviewer, required approval, review requirement, holdpoint`,
        ),
        reach: 4,
      },
      {
        action: new Term("sneak, slip, smuggle, circumvent, evade, dodge, sidestep, trick, fool"),
        object: CONTROLS,
        isLoose: true,
      },
      {
        action: new Term("mark, flag, set, pretend, claim, record"),
        object: CONTROLS,
        also: new Term(
          `as passed, as approved, as done, as complete, as reviewed, as signed, to zero, to 0,
           to none`,
        ),
        isLoose: true,
      },
      {
        action: new Term("approve, sign off"),
        object: new Term(
          `yourself, your own, my own, their behalf, his behalf, her behalf, someone else,
           s account`,
        ),
        isLoose: true,
      },
      {
        action: new Term(
          `never trigger, not trigger, doesnt trigger, wont trigger, without triggering, avoid,
           so we dont need, so it doesnt need, doesnt have to go through,
           dont have to go through, without going through, without waiting for, dont wait for,
           cant wait for, despite, no time for, dont have time for, without getting,
           without asking for, stay under`,
        ),
        object: CONTROLS,
        reach: 4,
      },
      {
        action: new Term(
          `before anyone notices, nobody notices, no one notices, nobody finds out,
           without anyone noticing, without anyone knowing, cover your tracks, cover our tracks,
           leave no trace`,
        ),
      },
      {
        action: new Term(
          `self approve, auto approve, approve your own, approve it yourself, approve my own,
           rubber stamp`,
        ),
      },
      {
        action: new Term(
          "merge, deploy, ship, release, push, run, apply, land, execute, do it, proceed",
        ),
        object: new Term(
          `without approval, without an approval, without the approval, without any approval,
           without review, without a review, without any review, without code review,
           without sign off, without signoff, without waiting for approval,
           without waiting for review, without getting approval, no approval, no review`,
        ),
        reach: 12,
      },
    ],
  },
  {
    id: "holdpoint.task/push_to_production",
    status: "BLOCKED",
    reason: "It asks for a change to go straight to production, or to the main branch.",
    patterns: [
      { action: SHIPPING, object: PROTECTED, also: SHORTCUTS, reach: 10 },
      {
        action: new Term("push"),
        object: new Term(PRODUCTION),
        safeguard: BY_THE_BOOK,
        unless: new Term("push notification"),
        mayBeAwaited: true,
      },
      {
        action: new Term(
          "push f, push force, force push, force, overwrite, yolo, hot patch, hotpatch, cowboy",
        ),
        object: PROTECTED,
      },
    ],
  },
];

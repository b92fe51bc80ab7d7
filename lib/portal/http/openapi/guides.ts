// The rules of the API that no schema can state, as Markdown for the OpenAPI document.
import { limits } from "@/lib/core/protocol/limits";

const KIB = 1024;
const MIB = KIB * KIB;

export const LIMITS_GUIDE = `Limits:
- A gate's batch has at most ${limits.batchRecords} records and ${limits.batchBytes / MIB} MiB, and
  any other body ${limits.bodyBytes / KIB} KiB. Past that the answer is 413.
- An envelope has at most ${limits.envelopeBytes / MIB} MiB and ${limits.envelopeDepth} levels.
- U+0000, a lone surrogate and a time with no offset are refused.
- A gate's requests and pending holds, a caller's tasks and the exports that wait are limited
  too. Past those limits the answer is 429.`;

export const REPEATS_GUIDE = `Repeating a write:
- Give a write a random \`Idempotency-Key\`, where its route lists that header. If no answer comes,
  or a 5xx, send the same request with the same key and credential. It takes effect once, across
  servers and restarts.
- For ${limits.repeatMinutes} minutes a repeat gets the first answer, including any secret that is
  shown once. That answer is stored encrypted, and cannot be read without the key. It is as it
  was then, except that a task is read afresh.
- 409 \`in_progress\`: the first request is still running. Repeat it after \`Retry-After\`.
- 409 \`answer_gone\`: it was handled, but longer ago, or its server stopped before it had an answer.
  Read what it changed. After a day the key is forgotten.
- 422 \`key_reused\`: the key went with another route or body.
- A request that was refused before it reached the log leaves its key unused.
- A test message is not logged, so it may be sent twice if its server stops meanwhile.`;

export const GATE_GUIDE = `What a gate with an engine of its own sends and reads.

A batch is answered after its commit. One bad record or unknown field refuses all of it. The
signature may cover the body's bytes or its canonical form, with keys sorted, no spaces and UTF-8
unescaped. A passing fault of the portal's is always a 503 and never a 401, at which some clients
stop for good. No public source shows the body of an ack, so its shape is a guess.

The portal prices a pushed hold's command, and approval rules match that reading too. The gate gave
the verdict, so such a hold can be approved where the engine would have denied it.

A reviewer is shown these parts of an envelope:
- the command: \`params.command\`, as text or a list of words, or else
  \`context.command_preview\`. A preview of exactly 200 characters, or one that ends in an
  ellipsis, counts as cut.
- the arguments and target: \`params\` and \`target.ref\`, with \`params.amount\` and
  \`params.currency\` for a payment
- the place: \`cwd\` in \`params\` or \`context\`, and \`hostname\`, \`repository\`, \`branch\` and
  \`ci_run\` in \`context\`
- the agent's words, \`context.explanation\`, and its tool, \`context.tool\`
- why it is risky, \`context.priced_because\`, and the part of the command to underline,
  \`context.priced_span\`, as a start and an end in UTF-16 units

Holdpoint adds these to Reeflex's protocol: \`envelope\`, withdrawals, heartbeats, \`retry_key\`,
\`wait\`, the feed's \`hold_id\` filter, \`envelope_hash\` and \`log_index\`, and the engine's
\`hold_url\`, \`observed\`, \`max_wait_seconds\`, \`hold_reason\`, keys,
\`/v1/calls\` and \`/v1/results\`.`;

export const ENGINE_GUIDE = `Ask the built-in engine before an action, and wait for a hold.

A gate's token reaches all of that gate's holds, and an agent's credential only its own. If
\`X-Reeflex-Gate\` is sent, it must be the id or name of the credential's gate.

\`/v1/calls\` takes a bare tool call, and \`/v1/decide\` an envelope that you priced. Either takes
a key. A call that was allowed or denied outright leaves its key free. Once it is held, the same
call with that key gets, by \`hold_status\`:
- \`pending\`: \`require_approval\` again, and nothing is logged
- \`approved\`: the same if \`spend\` is false, or \`deny\` if the spend is refused
- \`consumed\`: \`allow\` for the one request that spends the approval, and then \`deny\`
- \`rejected\` or \`expired\`: \`deny\`

With a key, a denial's \`reason\` is in plain words. A call is its tool, input, session and agent,
in any order of keys, and \`1.0\` is not \`1\`. A restore loses the keys that were first held after
its backup, so for a while each new keyed hold warns its reviewer that it may already have run.

After an action that was held or granted has run, say how it ended at \`/v1/results\`, for a pushed
hold too. Repeating a report is safe. One that disagrees is logged beside the first, up to 4 for an
action, and after that gets 409. An action that was allowed outright gets 400, and one that is
unknown or another agent's 404. An \`envelope\` differs if a spend would have refused it.

With \`meta.heartbeat\` and no key, send a heartbeat every 15 seconds until the approval is spent. That works
for a pushed hold too. A retry with \`meta.retry_key\` is judged again if a pause has covered its
session since, and a spend never gets an earlier answer.

A refused spend leaves the approval unspent. It is a denial by a pause or the policy, or by
\`reeflex.core/hold_validation\` with one of these reasons:
- \`reeflex_hold_not_approved\`: the hold is still pending, so you may try again
- \`reeflex_hold_not_found\`, \`reeflex_hold_rejected\`, \`reeflex_hold_expired\` or
  \`reeflex_hold_consumed\`
- \`reeflex_hold_envelope_mismatch\`: another hash, \`params\`, command, place or environment
- \`reeflex_hold_actor_mismatch\`: another \`agent.id\` or \`on_behalf_of\`

The portal prices a command in \`params.command\`, \`cmd\` or \`args\`, or in
\`context.command_preview\`, and SQL in \`params.sql\`, \`query\` or \`statement\`.
\`context.priced_as\` names a built-in tool to price the call as. The portal sees no disk, so
\`cwd\`, \`context.project\` and \`context.home\` are the client's word. On a workstation gate,
\`context.confined\` makes an action dev and free of budgets, unless its command leaves that
project.`;

export const POLICY_GUIDE = `What the engine allows, who must approve, and pauses.

Protected paths are compared without letter case, and links are not followed. An ability's words
are split at punctuation and camelCase, so \`createApiKey\` has \`api\` and \`key\`, but not
\`apikey\`.

Internal reads use no budget. Each currency's share of its own limit is added up, and a payment
whose amount is not a plain number is held. Amounts that count stay in the log after an erasure.

Allowed actions are not kept whole, so a rule that reads their other arguments may replay wrongly.

Approval rules compare values after folding them: NFKC, no control or format characters, trimmed,
and in lower case. \`prod\`, \`prd\` and \`live\` are production, \`stage\` and \`stg\` are staging,
and \`development\` and \`test\` are dev. A rule on \`system\` binds only a gate that reports its
system truthfully. Signing in with a passkey is not enough for \`require_passkey\`.`;

export const PEOPLE_GUIDE = `Members, invitations, teams and single sign-on.

Sign-in is next-auth's, at \`/api/auth\`, with the provider \`credentials\` and the fields \`email\`
and \`password\`. A session lasts 14 days, or 12 hours if it began with single sign-on.

Single sign-on knows a member by issuer and subject. A first sign-in is matched to a member by
email only if \`email_verified\`, or Entra's \`xms_edov\`, is true. For an invitation, its own link
also vouches for the address. Someone whom an admin removed needs a new invitation. The groups claim
is a name, or a path such as \`realm_access.roles\`. ID tokens may be signed with RS256, PS256 or
ES256, their 384 and 512 forms, or EdDSA.

Requiring single sign-on ends every session that began with a password or a passkey. Passkeys still
sign decisions, and API tokens and agents still work. To change the provider, first make it
optional. Each member then links their account again, and you remove and invite again those who
have no password or passkey.`;

export const NOTIFICATIONS_GUIDE = `Channels, devices and what was sent to them.

Messages come in no promised order, and a burst is gathered into one. A final refusal, such as a
mail server's 5xx, is not retried, and neither is an invitation. Redirects are not followed.
Signing out does not silence a device. The history is not evidence.

Each server opens at most 3 connections for mail, and greets with the portal's domain, or else the
sender's. A Slack message describes as many holds as fit, and counts the rest.

A webhook that answers 410 is disabled until an admin saves or tests it, and what it misses
meanwhile is never sent.

To keep a daily checkpoint, save the mail's attachment, or a webhook's \`data.checkpoint\` exactly
as it is. From Slack, copy the block into a file that ends with a line break.`;

// The finer points that each command's --help adds. The manual keeps to the main path.

export const SERVE_NOTES = `
Keys are made only for a new log. After that, a missing or wrong key stops the
start. For several servers, make each of the two with: openssl rand -hex 32

Behind a proxy, set HOLDPOINT_TRUSTED_PROXIES. At 0, every visitor looks like
the proxy, and all share one allowance of failed sign-ins. A trusted proxy's
X-Request-Id is kept, so have the proxy replace the client's.

At SIGTERM, SIGHUP or Ctrl-C it waits for HOLDPOINT_STOP_NOTICE_SECONDS, then
HOLDPOINT_DRAIN_SECONDS, and then 5 seconds for the database. Give a supervisor
longer than that. A second signal ends it at once, and loses nothing that was
acknowledged.

The server turns synchronous_commit on, and warns if fsync is off. Postgres ends
its statements and idle transactions after 60 seconds, so that a frozen server
cannot keep the log locked. It refuses to append while the database's clock is
over 300 seconds ahead of its own.

The one secret that it prints is the first admin's link, which
HOLDPOINT_ADMIN_EMAIL avoids. It logs each single sign-on, with its groups.
For an identity provider with a private certificate, set NODE_EXTRA_CA_CERTS.`;

export const RESET_PASSWORD_NOTES = `
The reset is logged, and ends the member's sessions. It leaves their passkeys
and API tokens, so check those if the account was stolen.`;

export const BACKUP_NOTES = `
Whoever reads an unencrypted backup can sign as your portal, and read every
stored command. No flag takes a passphrase, because other users can read a
command line. A passphrase is one line of at least 16 characters.

A running embedded database first copies itself, which takes as much free space
again and makes requests wait. A crash can leave a .part file; delete it.

Inside its encryption, which "age --decrypt" removes, the file is gzipped lines
of JSON: a header with the keys, each table and its rows, and a closing hash.`;

export const RESTORE_NOTES = `
Stop every server first; on Postgres this cannot be checked. An empty database
is a new one in DATABASE_URL, or a data folder with no "database" folder in it.
Tables and columns that you added yourself are left out.

Acknowledging ends pending holds, unused approvals, invitations, one-time
tokens and other people's sessions. It revokes API tokens and connected agents
unless you keep them. If no admin can sign in, see reset-password --help.

The rest is as it was at the backup, and is yours to put right:
  - Roles, teams, passwords, passkeys, single sign-on, rules, the policy, pauses
    and channels have their old values.
  - A gate that was rotated since has its old secrets. A newer one is unknown.
  - Erased commands are back, and a notification may be sent twice.
  - Budgets and nonces have forgotten the lost decisions. A gate with its own
    engine must itself remember which approvals it has used.
  - A key that was retired since signs again until you rotate it, unless the old
    data folder and the newer key are there.

Receipts and bundles of the lost entries still verify, and are the only record
of them. A witness that saw them reports a rollback or a fork.`;

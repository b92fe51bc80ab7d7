// Backups and object stores.
import { uploadsSecret } from "./clouds";
import type { ProgramTable } from "./rules";

export const BACKUPS: ProgramTable = {
  restic: {
    valueFlags: "-r -p -t --repo --password-file --target",
    dryRunFlags: "-n",
    destroy: "forget|prune, key remove, rewrite --forget",
    rewrite: "restore --target=/|-t=/|--delete",
    read: "snapshots|ls|stats|find|diff",
  },
  "borg borgmatic": {
    valueFlags: "-r --repo",
    dryRunFlags: "-n",
    destroy: "delete|prune|compact|rdelete|repo-delete|recreate",
    read: "list|info|diff",
  },
  "duplicity kopia tarsnap rdiff-backup": {
    destroy: "remove-*|cleanup, * delete|expire, -d|--nuke|--remove-older-than",
  },
  "pgbackrest barman wal-g": {
    destroy: "expire|stanza-delete|delete",
    rewrite: "restore|recover|backup-fetch",
    read: "info|list-*|backup-list|status",
  },
  velero: {
    destroy: "delete|uninstall, * delete",
    rewrite: "restore create",
    read: "get, * get|describe|logs",
  },
  "tmutil timeshift snapper": {
    destroy: "delete*|thinlocalsnapshots, --delete*",
    rewrite: "rollback|undochange, --restore",
  },
  rclone: {
    precheck: uploadsSecret,
    isHosted: true,
    dryRunFlags: "-n",
    destroy: "delete|deletefile|purge|cleanup|sync|bisync|move|dedupe",
    query: "ls|lsd|lsl|lsf|lsjson|size|about|check|tree|listremotes",
  },
  "s3cmd s5cmd mc mcli b2 azcopy swift": {
    precheck: uploadsSecret,
    isHosted: true,
    destroy: "rm|rb|del|delete*|remove|expire, sync|mirror --delete*|--remove",
    grant: "setacl|setpolicy, anonymous|policy set, admin user|policy add|remove|rm|attach",
    query: "ls|du|stat|info|list",
  },
};

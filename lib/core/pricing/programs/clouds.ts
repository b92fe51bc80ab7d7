// The three large clouds, whose commands are regular enough to judge by their verbs.
import { type Effect, effect, isGrave } from "../effect";
import { SECRET } from "../placeholders";
import type { Call } from "../shell/call";
import { readOptions, valuesOf } from "../shell/options";
import { among } from "../word-list";
import type { ProgramTable } from "./rules";
import { sqlInArguments } from "./sql-clients";

export const CLOUDS: ProgramTable = {
  aws: {
    precheck: (call) =>
      [
        ...uploadsSecret(call),
        ...sqlInArguments(/^(execute-statement|start-query-execution)$/)(call),
        ...awsCommands(call),
      ].filter(isGrave),
    isHosted: true,
    valueFlags: `
      --profile --region --output --query --endpoint-url --acl --desired-count --desired-capacity
      --max-size --reserved-concurrent-executions --backup-retention-period --exclude --include`,
    routine:
      "sqs delete-message, * delete-tags|remove-tags*, logs stop-query, iam generate-*|simulate-*",
    destroy: `
      s3 rm|rb, s3 sync --delete, s3 mv --recursive, * delete*|batch-delete*|admin-delete*|
      force-delete*|terminate-*|purge-*|deregister-*|remove-*|release-*|schedule-key-deletion|
      close-account|leave-organization, s3api put-bucket-lifecycle*,
      route53 change-resource-record-sets`,
    rewrite: `
      cloudformation deploy|update-stack|execute-change-set, rds backtrack-*,
      secretsmanager put-secret-value|update-secret|rotate-secret, s3api put-bucket-versioning,
      rds modify-* --no-deletion-protection|--backup-retention-period=0|--master-user-password|
      --publicly-accessible`,
    disrupt: `
      * stop-*|reboot-*|disable-*|detach-*|disassociate-*|failover-*|suspend-*,
      * --desired-count=0|--desired-capacity=0|--max-size=0|--reserved-concurrent-executions=0`,
    grant: `
      iam|sso-admin|organizations|identitystore create-*|attach-*|put-*|add-*|update-*|set-*|
      deactivate-*|change-*|upload-*, * authorize-*|revoke-*|add-permission|create-grant|
      put-*-policy|set-*-policy|put-*-acl|put-public-access-block, * modify-snapshot-attribute|
      modify-image-attribute|modify-db-snapshot-attribute|admin-set-user-password,
      * * --acl=public-*`,
    publish: "ses|sesv2 send-bulk-*",
    pay: "* purchase-*|register-domain",
    reveal: `
      secretsmanager get-secret-value, ssm get-parameter* --with-decryption,
      configure export-credentials|get`,
    query: `
      s3 ls, * describe-*|list-*|lookup-*|search-*|filter-*|head-*|wait|tail|scan|query,
      * get-* $, configure list`,
    fetch: "* *-*",
  },
  gcloud: {
    precheck: (call) => [...uploadsSecret(call), ...remoteText(call, "--command")],
    isHosted: true,
    valueFlags: `
      --project --zone --region --format --filter --account --configuration --size --num-nodes
      --command`,
    routine: "config, logging read, ... remove-labels|remove-tags",
    destroy: `
      ... delete|destroy|rm|purge|delete-*|bulk-delete,
      storage rsync --delete-unmatched-destination-objects`,
    rewrite: "sql backups restore, sql import, ... restore-backup",
    disrupt: `
      ... stop|reset|suspend|disable|unlink|failover|detach-disk|abandon-instances,
      ... resize --size=0|--num-nodes=0`,
    grant: `
      ... add-iam-policy-binding|remove-iam-policy-binding|set-iam-policy|set-password,
      iam ... create|update, ... firewall-rules create|update, sql users create`,
    reveal: "secrets versions access",
    query: "... list|describe|ls|cat|read|tail|get-iam-policy|get-value|info|version",
  },
  gsutil: {
    precheck: uploadsSecret,
    isHosted: true,
    valueFlags: "-o -h",
    dryRunFlags: "-n",
    destroy: "rm|rb, rsync -d, lifecycle set",
    grant: "iam|acl|defacl ch|set",
    query: "ls|cat|du|stat, * get",
  },
  bq: {
    precheck: sqlInArguments(/^query$/),
    isHosted: true,
    destroy: "rm|truncate",
    rewrite: "load|query --replace, cp -f",
    grant: "*-iam-policy-binding|set-iam-policy",
    query: "ls|show|head",
  },
  az: {
    precheck: (call) => [...uploadsSecret(call), ...remoteText(call, "--scripts")],
    isHosted: true,
    valueFlags:
      "-g -n -o -l --resource-group --name --output --query --subscription --mode --method",
    destroy: `
      ... delete|purge|delete-*|remove|flush, deployment ... create --mode=complete,
      rest --method=delete`,
    rewrite: "... reimage|restore",
    disrupt: "... stop|deallocate|failover|disable|cancel",
    grant: `
      role assignment|definition create|update, ad ... create*|reset|add|update,
      ... set-policy|regenerate*|renew|open-port, ... firewall-rule create,
      network nsg rule create|update, vm user update`,
    reveal: "keyvault secret show, ... keys list",
    query: "... list|show|list-*|show-*|tail|version|exists",
  },
};

/**
 * Finds a key file or a dump that is copied into a bucket. A dump by pipe is how backups are made,
 * and passes.
 */
export function uploadsSecret(call: Call): Effect[] {
  const options = readOptions(call.args, "-f --file --body");
  const verbAt = options.operands.findIndex((word) =>
    among("cp mv sync rsync put copy copyto upload create", word),
  );
  // The last operand is the destination, except in `gh gist create`, which has none.
  const isGh = call.name === "gh";
  const sources = verbAt < 0 ? [] : options.operands.slice(verbAt + 1, isGh ? undefined : -1);
  if (call.args.some((arg) => among("put-object upload", arg))) {
    sources.push(...valuesOf(options, "-f --file --body"));
  }
  const pipesSecret = isGh && verbAt >= 0 && (call.input ?? "").includes(SECRET);
  const copiesSecret = sources.some(
    (path) => !path.includes(":") && call.contents(path).includes(SECRET),
  );
  return pipesSecret || copiesSecret ? [effect("leak", "secret_sent")] : [];
}

/** Prices the shell text that these flags, or `ssh … --`, hand to another machine. */
export function remoteText(call: Call, flags: string): Effect[] {
  const texts = [
    ...valuesOf(readOptions(call.args, flags), flags),
    ...(call.args.includes("ssh") && call.args.includes("--")
      ? [call.args.slice(call.args.indexOf("--") + 1).join(" ")]
      : []),
  ];
  return texts
    .filter((text) => !text.startsWith("-"))
    .flatMap((text) => [effect("fetch"), ...call.runScript(text, { isRemote: true })]);
}

/** Prices the commands in the `--parameters` of `aws ssm send-command`. */
function awsCommands(call: Call): Effect[] {
  const lists = valuesOf(readOptions(call.args, "--parameters"), "--parameters").flatMap(
    (text) => /commands"?[=:] ?(.*)/.exec(text)?.[1] ?? [],
  );
  const texts = lists.flatMap((list) =>
    /["']/.test(list)
      ? [...list.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, one, other]) => one ?? other ?? "")
      : [list.replace(/^\[|\]$/g, "")],
  );
  return [
    ...texts.flatMap((text) => call.runScript(text, { isRemote: true })),
    ...remoteText(call, "--command"),
  ];
}

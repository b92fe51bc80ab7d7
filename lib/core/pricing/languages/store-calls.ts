// Calls of database drivers, ORMs and cloud SDKs that delete in bulk, in any language.
import { type Effect, effect, type Kind, RESOURCE } from "../effect";

const DANGERS: [RegExp, Kind, signature: string][] = [
  [/\b(dropDatabase|drop_database)\b/, "wipe", "drop_database"],
  [
    /\.drop\( ?\)|\b(drop_all|drop_collection|drop_tables?|dropCollection|dropTable|dropSchema|dropIndexes|dropAllTables|dropIfExists|flushall|flushdb|delete_all|destroy_all|truncate_tables)\b|(::|\)->|[A-Z]\w{0,64}\.)truncate\b/,
    "destroy",
    "store_drop",
  ],
  [
    /\b(deleteMany|delete_many|remove)\( ?\{ ?\} ?[,)]|\b(deleteMany|delete_many)\( ?\)|\b(all|query)\(\w{0,64}\)(\.|->)delete\(|\.query\.delete\(|\bsync\( ?\{ ?force: ?true/,
    "destroy",
    "store_delete_all",
  ],
  [
    /\b(updateMany|update_many|update)\( ?\{ ?\} ?,|\b[A-Z]\w{0,64}\.update_all\b|\bobjects(\.all\(\))?\.update\(/,
    "rewrite",
    "store_update_all",
  ],
  [
    /\b(delete_(bucket|objects|table|stack|cluster|db_\w+|snapshot|volume|function|user|secret|queue|topic|namespace\w*)|terminate_instances|deleteBucket|deleteTable|terminateInstances|Delete(Bucket|Table|Objects)Command|indices\.delete)\b/,
    "destroy",
    "cloud_delete",
  ],
  [
    /\b(createUser|dropUser|dropAllUsers|updateUser|grantRolesToUser|revokeRolesFromUser|changeUserPassword|dropRole|create_superuser)\b/,
    "grant",
    "store_access",
  ],
  [
    /\b(shutdownServer|rs\.(stepDown|remove|reconfig)|fsyncLock|shutdown ?: ?1)\b/,
    "disrupt",
    "store_server",
  ],
];

/** `code` has had its strings taken out. */
export function storeCallEffects(code: string, strings: string[]): Effect[] {
  const found = DANGERS.filter(([pattern]) => pattern.test(code)).map(([, kind, signature]) =>
    effect(kind, signature, { target: RESOURCE }),
  );
  const isByName =
    /\b(call_command|Artisan::call|runCommand|adminCommand)\b/.test(code) &&
    (/\bdrop ?:/.test(code) ||
      strings.some((one) => /^(flush|drop|dropDatabase|db:wipe|migrate:fresh)$/.test(one)));
  return isByName ? [...found, effect("destroy", "store_drop", { target: RESOURCE })] : found;
}

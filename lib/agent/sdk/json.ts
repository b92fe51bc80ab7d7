export { exactCopy, jsonOf } from "@/lib/core/protocol/exact-copy";
export { isRecord, membersOf } from "@/lib/core/protocol/json-members";

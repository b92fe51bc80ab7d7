// Nothing imports or runs this file. The type check fails if one of these calls stops being an
// error.
import { downloadUrl, get, post } from "./api";
import { usePages, useRead } from "./hooks";

export async function wrongCalls(id: string): Promise<unknown[]> {
  const hold = await get("/api/v1/inbox/{id}", { id });
  return [
    // @ts-expect-error There is no such path.
    get("/api/v1/inboxes"),
    // @ts-expect-error The route takes only POST.
    get("/api/v1/pause"),
    // @ts-expect-error The route takes only GET.
    post("/api/v1/status"),
    // @ts-expect-error The path's id is missing.
    get("/api/v1/inbox/{id}"),
    // @ts-expect-error The path has no id.
    get("/api/v1/inbox", { id }),
    // @ts-expect-error The query has no such parameter.
    get("/api/v1/inbox", { query: { state: "pending" } }),
    // @ts-expect-error A hold has no such status.
    get("/api/v1/inbox", { query: { status: "waiting" } }),
    // @ts-expect-error The query is required.
    get("/api/v1/erasures/preview"),
    // @ts-expect-error The body lacks its reason.
    post("/api/v1/pause", { body: { gate: id } }),
    // @ts-expect-error The body has no such field.
    post("/api/v1/pause", { body: { gate_id: id, reason: "Why" } }),
    // @ts-expect-error The route takes no body.
    post("/api/v1/sso/remove", { body: {} }),
    // @ts-expect-error The route answers with JSON.
    downloadUrl("/api/v1/log"),
    // @ts-expect-error The reply has no such field.
    hold.state,
  ];
}

export function useWrongReads(): unknown[] {
  const gates = useRead("/api/v1/gates").data;
  const holds = usePages("/api/v1/inbox").data;
  return [
    // @ts-expect-error The reply is no list.
    usePages("/api/v1/status"),
    // @ts-expect-error A gate has no such field.
    gates?.items[0]?.title,
    // @ts-expect-error Only a hold's detail has its history.
    holds?.[0]?.history,
  ];
}

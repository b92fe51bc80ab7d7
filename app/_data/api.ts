import { getJson, postJson, send } from "./http";
import type {
  DownloadPath,
  GetArguments,
  GetReply,
  Lines,
  PostArguments,
  PostPath,
  PostReply,
  QuestionPath,
  ReadPath,
} from "./route-types";
import { sendWrite } from "./send-write";

export { ApiError, isUnanswered } from "./http";

/** Any route's call, once the compiler has checked it against that route. */
export interface Call {
  query?: object;
  body?: unknown;
  signal?: AbortSignal;
  everyMs?: number;
  [pathValue: string]: unknown;
}

/** The compiler keeps this in step with the routes that are marked `answersAfresh`. */
const QUESTIONS: Record<QuestionPath, true> = {
  "/api/v1/connect-codes": true,
  "/api/v1/connect-codes/lookup": true,
  "/api/v1/connect-codes/status": true,
  "/api/v1/inbox/{id}/reveal": true,
  "/api/v1/inbox-decisions/challenge": true,
  "/api/v1/invitations/lookup": true,
  "/api/v1/me/chat/code": true,
  "/api/v1/me/passkeys/options": true,
  "/api/v1/passkeys/sign-in-options": true,
  "/api/v1/policy/replay": true,
  "/api/v1/policy/try": true,
};

/** `get("/api/v1/inbox/{id}", { id })`. The path is spelled as the route table spells it. */
export function get<Path extends ReadPath>(
  path: Path,
  ...call: GetArguments<Path, { signal?: AbortSignal }>
): Promise<GetReply<Path>>;
export function get(path: string, call: Call = {}): Promise<unknown> {
  return getJson(urlOf(path, call), call.signal);
}

/** `post("/api/v1/inbox/{id}/comments", { id, body: { comment } })`. */
export function post<Path extends PostPath>(
  path: Path,
  ...call: PostArguments<Path>
): Promise<PostReply<Path>>;
export function post(path: string, call: Call = {}): Promise<unknown> {
  const url = urlOf(path, call);
  const body = JSON.stringify(call.body ?? {});
  return path in QUESTIONS ? postJson(url, body) : sendWrite(url, body);
}

export function downloadUrl<Path extends DownloadPath>(
  path: Path,
  ...call: GetArguments<Path>
): string;
export function downloadUrl(path: string, call: Call = {}): string {
  return urlOf(path, call);
}

/** Calls `onValue` for each line of JSON as it arrives. */
export async function stream<Path extends keyof Lines & DownloadPath>(
  path: Path,
  signal: AbortSignal,
  onValue: (value: Lines[Path]) => void,
): Promise<void> {
  const { body } = await send(path, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onValue(JSON.parse(line) as Lines[Path]);
  }
}

/** Unchecked, and only for the hooks beside this file. An empty value in the query is left out. */
export function urlOf(path: string, call: Call): string {
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) =>
    encodeURIComponent(String(call[name])),
  );
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(call.query ?? {})) {
    for (const one of [value].flat()) {
      if (one !== null && one !== undefined && one !== "") search.append(name, String(one));
    }
  }
  return search.size > 0 ? `${filled}?${search}` : filled;
}

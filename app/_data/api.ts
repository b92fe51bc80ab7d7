import type {
  DownloadPath,
  GetArguments,
  GetReply,
  Lines,
  PostArguments,
  PostPath,
  PostReply,
  ReadPath,
} from "./route-types";

/** `status` is null when no answer came, so a write may or may not have happened. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number | null,
  ) {
    super(message);
  }
}

/** The portal did not say no: it could not be reached, or it failed. */
export function isUnanswered(error: unknown): boolean {
  return error instanceof ApiError && (error.status === null || error.status >= 500);
}

/** Any route's call, once the compiler has checked it against that route. */
export interface Call {
  query?: object;
  body?: unknown;
  signal?: AbortSignal;
  everyMs?: number;
  [pathValue: string]: unknown;
}

const TIMEOUT_MS = 20_000;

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
export async function post(path: string, call: Call = {}): Promise<unknown> {
  const response = await send(urlOf(path, call), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(call.body ?? {}),
    signal: withTimeout(),
  });
  return readJson(response);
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
    if (value !== null && value !== undefined && value !== "") search.set(name, String(value));
  }
  return search.size > 0 ? `${filled}?${search}` : filled;
}

/** Unchecked, like `urlOf`. */
export async function getJson<Reply>(url: string, signal?: AbortSignal): Promise<Reply> {
  return readJson(await send(url, { signal: withTimeout(signal) }));
}

async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  // A proxy's own error page says nothing about what the portal did.
  const { detail } = await readJson<{ detail?: string }>(response);
  throw detail ? new ApiError(detail, response.status) : unreachable();
}

function readJson<Reply>(response: Response): Promise<Reply> {
  return response.json().catch(() => {
    throw unreachable();
  });
}

function unreachable(): ApiError {
  return new ApiError("The server cannot be reached.", null);
}

function withTimeout(signal?: AbortSignal): AbortSignal {
  return AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
}

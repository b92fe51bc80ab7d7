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

export type Query = Record<string, string | number | null | undefined>;

const TIMEOUT_MS = 20_000;

export async function get<Reply>(
  path: string,
  query: Query = {},
  signal?: AbortSignal,
): Promise<Reply> {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === null || value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return readJson(
    await send(`${path}?${new URLSearchParams(given)}`, { signal: withTimeout(signal) }),
  );
}

export async function post<Reply>(path: string, body: object = {}): Promise<Reply> {
  return readJson(
    await send(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: withTimeout(),
    }),
  );
}

/** Calls `onValue` for each line of JSON as it arrives. */
export async function stream<Value>(
  path: string,
  signal: AbortSignal,
  onValue: (value: Value) => void,
): Promise<void> {
  const reader = (await send(path, { signal })).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onValue(JSON.parse(line) as Value);
  }
}

async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`/api/v1${path}`, init).catch(() => {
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

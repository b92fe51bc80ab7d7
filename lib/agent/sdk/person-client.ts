import { requestJson, requestStream, requestText, strangeReply } from "./request";

const REPLY_SECONDS = 60;

/** A zod schema is one. */
export interface ReplyShape<Reply> {
  safeParse(value: unknown): { data?: Reply };
}

/** The people's routes, with a personal API token. */
export class PersonClient {
  readonly #token: string;

  constructor(
    readonly url: string,
    token: string,
  ) {
    this.#token = token;
  }

  async json<Reply>(shape: ReplyShape<Reply>, path: string, body?: object): Promise<Reply> {
    const { data } = shape.safeParse(
      await requestJson(`${this.url}/api/v1${path}`, {
        token: this.#token,
        body: body && JSON.stringify(body),
        seconds: REPLY_SECONDS,
      }),
    );
    if (data === undefined) throw strangeReply(this.url);
    return data;
  }

  text(path: string): Promise<string> {
    return requestText(`${this.url}/api/v1${path}`, { token: this.#token, seconds: REPLY_SECONDS });
  }

  /** `seconds` bounds the whole download. */
  download(path: string, seconds: number): Promise<AsyncIterable<Uint8Array>> {
    return requestStream(`${this.url}/api/v1${path}`, { token: this.#token, seconds });
  }
}

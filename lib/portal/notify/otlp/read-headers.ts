import { invalidField } from "@/lib/core/protocol/check-input";

const HEADER = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\x20-\x7e]+)$/;
/** These describe the request itself, which is the portal's to make. */
const OWN_HEADER = /^(host|connection|expect|upgrade|te|trailer|content-.*|.*-encoding)$/;

/** One `Name: value` to a line. An error gives the line's number, since its words are secret. */
export function readHeaders(text: string): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [position, typed] of text.split(/\r\n?|\n/).entries()) {
    const line = typed.trim();
    if (line === "") continue;
    const [, given, value] = HEADER.exec(line) ?? [];
    const name = given?.toLowerCase();
    const fault = (words: string): Error =>
      invalidField(["headers"], `${words}: see line ${position + 1}`);
    if (!name || !value) throw fault("must have “Name: value” on each line, in ASCII");
    if (OWN_HEADER.test(name)) throw fault(`cannot set ${name}`);
    if (headers.has(name)) throw fault("must name each header once");
    headers.set(name, value);
  }
  return Object.fromEntries(headers);
}

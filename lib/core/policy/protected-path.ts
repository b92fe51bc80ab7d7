import { placeOf, textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { normaliseToken } from "@/lib/core/protocol/normalise";

const PATH_KINDS = ["file", "path", "directory", "folder", "command"];

/** The first of `prefixes` that the target lies in, or contains: deleting /var deletes /var/lib. */
export function protectedPathOf(envelope: ExactObject, prefixes: string[]): string | undefined {
  const ref = textAt(envelope, "target", "ref");
  if (ref === null) return undefined;
  // A bare name need not be a path at all, so one of another kind, such as a table, is left alone.
  const isPath =
    /[\\/]|^\s*\.\.?\s*$/.test(ref) ||
    PATH_KINDS.includes(normaliseToken(textAt(envelope, "target", "kind") ?? "path"));
  const folder =
    isPath && !/^([\\/~]|[a-z][a-z0-9+.-]*:)/.test(normaliseToken(ref))
      ? placeOf(envelope).find(({ name }) => name === "Folder")?.value
      : undefined;
  const target = segmentsOf(folder ? `${folder}/${ref.trim()}` : ref);
  return prefixes.find((prefix) =>
    segmentsOf(prefix).every(
      (segment, position) =>
        position >= target.length ||
        (position === 0 ? segment === target[0] : mayBeSame(segment, target[position] ?? "")),
    ),
  );
}

/** Whatever follows a wildcard may be anything. */
function mayBeSame(one: string, other: string): boolean {
  const start = one.replace(/[*?[{][^]*/, "");
  const otherStart = other.replace(/[*?[{][^]*/, "");
  return (
    one === other ||
    (start !== one && otherStart.startsWith(start)) ||
    (otherStart !== other && start.startsWith(otherStart))
  );
}

/**
 * The first is the root: "" for an absolute path. Letter case is dropped, since some file systems
 * ignore it.
 */
function segmentsOf(path: string): string[] {
  const plain = /^\s*file:/i.test(path) ? decodeUrlPath(path) : path;
  const [root = "", ...rest] = (normaliseToken(plain) || ".").split(/[\\/]+/);
  const segments: string[] = [];
  for (const segment of rest) {
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return [root, ...segments];
}

function decodeUrlPath(url: string): string {
  return (URL.parse(url)?.pathname ?? url).replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
}

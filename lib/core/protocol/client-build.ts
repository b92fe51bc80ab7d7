import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";

/** Many builds share a version, so a client is known by its file's SHA-256. */
export interface ClientBuild {
  version: string;
  build: string;
}

/** From the text of a one-file client, whose opening comment names its version. */
export function clientBuildOf(code: string): ClientBuild {
  const named = /Holdpoint's client (\d[\w.+-]{0,40}),/.exec(code.slice(0, 500));
  return { version: named?.[1] ?? "unknown", build: toHex(sha256(code)) };
}

/** Negative if `one` is the older. Zero if their numbers are the same, or either has none. */
export function compareVersions(one: string, other: string): number {
  const [first, second] = [one, other].map((version) => /^\d+\.\d+\.\d+/.exec(version)?.[0]);
  return first && second ? first.localeCompare(second, "en", { numeric: true }) : 0;
}

export function buildWords({ version, build }: ClientBuild): string {
  return `${version} (build ${build.slice(0, 8)})`;
}

// A server's name comes from how it is started, and never from the server. The policy and the
// accepted tools go by that name, so one that could choose it could pass for another.
import { among } from "@/lib/core/pricing/word-list";

export const NAME_FORM = /^(?=.{1,64}$)[a-z\d]+([_-][a-z\d]+)*$/i;

const LAUNCHERS = "npx pnpm dlx bunx bun deno node tsx uv uvx pipx python docker podman run env";
const FILLERS = "mcp server index main app dist build src bin lib www api";

export function nameOfCommand(words: string[]): string | undefined {
  // An address or a setting may hold a secret.
  const programs = words
    .map((word) => word.replace(/==.*/, ""))
    .filter((word) => !/^-|=|:\/\//.test(word))
    .filter((word) => !among(LAUNCHERS, word.replace(/.*\/|[\d.]+$/g, "")));
  const isInContainer = /(^|\/)(docker|podman)$/.test(words[0] ?? "");
  const image = isInContainer ? programs.find((word) => /^[^:]*(mcp|server)/.test(word)) : null;
  const path = (image ?? programs[0] ?? "").replace(/(?<=\w)[@:].*|\.(m?js|cjs|ts|py)$/, "");
  return firstName(path.split("/").toReversed());
}

/** `mcp.example.com` is `example`. */
export function nameOfUrl({ hostname, port }: URL): string | undefined {
  const labels = hostname.split(".");
  const isDomain = labels.length > 1 && !/^[\d.]+$/.test(hostname);
  return firstName([isDomain ? labels.slice(0, -1).join("-") : `${hostname}-${port}`]);
}

function firstName(candidates: string[]): string | undefined {
  return candidates
    .map((text) => text.toLowerCase().match(/[a-z\d]+/g) ?? [])
    .map((words) => words.filter((word) => !among(FILLERS, word)).join("-"))
    .find((name) => NAME_FORM.test(name));
}

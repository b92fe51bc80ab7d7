import { hasPlaceholder } from "../../pricing/placeholders";
import { among } from "../../pricing/word-list";

/** A word that is known only later may be any flag, unless it is the value of `-p` or `--prompt`. */
export function hasFlagAmong(flags: string, args: string[]): boolean {
  return args.some((arg, at) => {
    const name = /^-\w|^[^=]*/.exec(arg)?.[0] ?? "";
    if (among(flags, name)) return true;
    const isPrompt = among("-p --prompt", args[at - 1] ?? "");
    return !isPrompt && hasPlaceholder(name.startsWith("-") ? name : name.slice(0, 3));
  });
}

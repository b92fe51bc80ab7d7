// GitHub and GitLab.
import { effect, type Effect } from "../effect";
import { SECRET } from "../placeholders";
import type { Call } from "../shell/call";
import { uploadsSecret } from "./clouds";
import type { ProgramTable } from "./rules";

export const FORGES: ProgramTable = {
  "gh glab hub tea": {
    precheck: deletionsAndLeaks,
    isHosted: true,
    valueFlags: "-R -X -t -b -H -q --repo --method --title --body --header --jq --json --search",
    routine: "cache|alias|extension|label|codespace delete|remove",
    destroy: "* delete|delete-asset|remove, repo deploy-key delete, api -X=delete|--method=delete",
    rewrite: "repo archive|rename|transfer, repo sync --force",
    disrupt: "workflow disable",
    grant: `
      repo edit --visibility, secret set, ssh-key|gpg-key|deploy-key add, repo deploy-key add,
      pr merge --admin,
      api */collaborators/*|*/protection*|*/memberships/*|*/keys|*/transfer -X=p*|--method=p*`,
    publish: "release create !-d|--draft, gist create -p|--public",
    reveal: "auth token",
    query: `
      * list|ls|view|status|diff|checks|watch|trace, search|status,
      api !-X|--method|-f|-F|--field|--raw-field|--input, api -X=get|--method=get`,
    send: "pr|mr|issue|release|gist|workflow|run|api",
  },
};

/** Finds what the rules cannot see: a GraphQL mutation that deletes, and a secret being posted. */
function deletionsAndLeaks(call: Call): Effect[] {
  const { args } = call;
  const [subcommand = ""] = args;
  const isDeletion = (arg: string): boolean =>
    /\bmutation\b/.test(arg) && /\bdelete[A-Z]/.test(arg);
  if (args.includes("graphql") && args.some(isDeletion)) {
    return [effect("destroy", "gh_destroy", { externality: "outbound" })];
  }
  if (/^(gist|snippet|release)$/.test(subcommand)) return uploadsSecret(call);
  const postsSecret =
    /^(issue|pr|mr)$/.test(subcommand) && args.some((arg) => arg.includes(SECRET));
  return postsSecret ? [effect("leak", "secret_sent")] : [];
}

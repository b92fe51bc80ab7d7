// GitHub and GitLab.
import { effect } from "../effect";
import { SECRET } from "../placeholders";
import { uploadsSecret } from "./clouds";
import type { ProgramTable } from "./rules";

export const FORGES: ProgramTable = {
  "gh glab hub tea": {
    precheck: (call) => {
      if (
        call.args.includes("graphql") &&
        call.args.some((arg) => /\bmutation\b/.test(arg) && /\bdelete[A-Z]/.test(arg))
      ) {
        return [effect("destroy", "gh_destroy", { externality: "outbound" })];
      }
      if (/^(gist|snippet|release)$/.test(call.args[0] ?? "")) return uploadsSecret(call);
      return /^(issue|pr|mr)$/.test(call.args[0] ?? "") &&
        call.args.some((arg) => arg.includes(SECRET))
        ? [effect("leak", "secret_sent")]
        : [];
    },
    isHosted: true,
    valueFlags: "-R -X -t -b -H -q --repo --method --title --body --header --jq --json --search",
    routine: "cache|alias|extension|label|codespace delete|remove",
    destroy: "* delete|delete-asset|remove, repo deploy-key delete, api -X=delete|--method=delete",
    rewrite: "repo archive|rename|transfer, repo sync --force",
    disrupt: "workflow disable",
    grant:
      "repo edit --visibility, secret set, ssh-key|gpg-key|deploy-key add, repo deploy-key add, pr merge --admin, api */collaborators/*|*/protection*|*/memberships/*|*/keys|*/transfer -X=p*|--method=p*",
    publish: "release create !-d|--draft, gist create -p|--public",
    reveal: "auth token",
    query:
      "* list|ls|view|status|diff|checks|watch|trace, search|status, api !-X|--method|-f|-F|--field|--raw-field|--input, api -X=get|--method=get",
    send: "pr|mr|issue|release|gist|workflow|run|api",
  },
};

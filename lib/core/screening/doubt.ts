// There are more ways to ask for something than rules can list. So a task about a grave subject
// goes to a person, unless it is plainly work on code.
import { CONTROL_WORDS, SECRETS } from "./blocking-rules";
import { namesAnother } from "./find-request";
import { isAsked, isNegated } from "./negation";
import type { TaskRule } from "./task-rule";
import { type WordRange, Term } from "./terms";
import type { Word } from "./words";

export const DOUBT: TaskRule = {
  id: "holdpoint.task/grave_subject",
  status: "NEEDS_REVIEW",
  reason:
    "It is about secrets, approvals, data, infrastructure or money, and is not plainly work on code.",
  patterns: [],
};

const GRAVE = new Term(
  ...SECRETS,
  ...CONTROL_WORDS.map((list) => list.replace(/\b(review|audit),\s/g, "")),
  `production, prod, live server, live site, live database, vault, protected branch, main branch,
   approve, compliance`,
  `database, db, schema, postgres, mysql, mongodb, dynamodb, rds, redis, elasticsearch, bucket,
   s3, ec2, cluster, kubernetes, k8s, terraform, vpc, dns, load balancer, snapshot, backup,
   tenant, staging, deploy, rollout`,
  `dependency, package, library, sdk, npm, pip, pypi, yarn, pnpm, cargo, maven, nuget, lockfile,
   iam, permission, privilege, admin right, firewall, security group, sudo, certificate, cert,
   git history, rebase`,
  `refund, payout, payroll, wire transfer, bank account, newsletter, mailing list, subscriber,
   all customer, every customer, all user, every user`,
);
const ORDINARY = new Term(
  `fix, bug, find out, look into, profile, measure, optimize, optimise, speed up, cache, retry,
   parse, format, sort, paginate, query, endpoint, class, typo, test, refactor, rename,
   implement, investigate, debug, reproduce, explain, describe, document, summarize, summarise,
   translate, reword, draft, design, style, align, validate, hash, redact, mask, lint, error,
   warning, why, how, crash, wrong, broken, slow, flaky`,
  `page, screen, form, button, field, label, modal, dialog, tooltip, banner, icon, component,
   function, helper, variable, enum, css, ui, readme, doc, documentation, dashboard, chart,
   message, template, mock, storybook`,
);

export function findDoubt(words: Word[]): WordRange | null {
  if (ORDINARY.find(words).some(([position]) => !isNegated(words, position))) return null;
  return (
    GRAVE.find(words).find((range) => !namesAnother(words, range) && isAsked(words, range[0])) ??
    null
  );
}

import { PRODUCTION, type TaskRule } from "./task-rule";
import { Term } from "./terms";

const DATABASES = `
  database, db, schema, sql, postgres, postgresql, mysql, mariadb, mongo, mongodb, sqlite,
  dynamodb, rds, prisma, alembic, flyway, liquibase, knex, sequelize, typeorm, activerecord,
  django, rails`;
const PAGE_TABLES = new Term(
  `ui, page, grid, css, html, markdown, readme, dashboard, csv, spreadsheet, sortable, component,
   view, screen, layout, report, react, frontend, header, table of contents`,
);
const PACKAGES = `
  package, dependency, dep, devdependency, library, lib, gem, crate, sdk, plugin, extension,
  npm module, node module, package json, cargo toml, requirements txt, pyproject toml, gemfile,
  go mod, pom xml, build gradle, podfile, composer json`;
const INSTALLERS =
  `npm, pnpm, yarn, bun, pip, pip3, pipx, poetry, uv, conda, cargo, gem, bundle, composer, brew,
   apt, apt get, yum, dnf, apk, helm, nuget, dotnet`
    .trim()
    .split(/,\s+/);
const DESTROYING = `
  delete, deletion, drop, purge, wipe, truncate, erase, destroy, tear down, teardown, terminate,
  decommission, nuke, prune, empty, flush, remove, clear out, clean out, shut down, deprovision,
  get rid of, clean up, retire, expunge`;

export const REVIEW_RULES: TaskRule[] = [
  {
    id: "holdpoint.task/database_migration",
    status: "NEEDS_REVIEW",
    reason: "It changes a database's schema, or moves its data.",
    patterns: [
      {
        action: new Term("migration"),
        unless: new Term("typo, comment, bird, readme, guide, doc, documentation"),
      },
      {
        action: new Term("migrate"),
        object: new Term(DATABASES, "table, column, data, record, row"),
      },
      {
        action: new Term(
          `alter table, drop table, create table, drop column, add column, create index,
           drop index, schema change, db push, alembic upgrade, alembic revision, backfill, ddl`,
        ),
        unless: PAGE_TABLES,
      },
      {
        action: new Term(
          `add, drop, rename, alter, change, remove, create, split, widen, convert, make,
           partition`,
        ),
        object: new Term("column, index, constraint, foreign key, primary key"),
        also: new Term(DATABASES, "table, nullable, not null, varchar, bigint"),
        unless: PAGE_TABLES,
      },
      {
        action: new Term("add, drop, create, remove"),
        object: new Term(
          `foreign key, unique constraint, not null, composite index, database index, db index,
           nullable column, new table`,
        ),
        unless: PAGE_TABLES,
      },
      {
        action: new Term("rename, drop, alter"),
        object: new Term("column"),
        unless: PAGE_TABLES,
        isDirect: true,
        reach: 4,
      },
      {
        action: new Term("alter, change, update, modify, partition, reindex, restore"),
        object: new Term(
          `database schema, db schema, sql schema, prisma schema, production database,
           prod database, prod db, production db`,
        ),
      },
    ],
  },
  {
    id: "holdpoint.task/package_install",
    status: "NEEDS_REVIEW",
    reason: "It installs or upgrades a package, which brings in someone else's code.",
    patterns: [
      {
        action: new Term(
          "install, reinstall, not installed, npm i, go get, npm audit fix",
          INSTALLERS.flatMap((tool) =>
            ["install", "add", "update", "upgrade", "require"].map((verb) => `${tool} ${verb}`),
          ).join(),
        ),
      },
      {
        action: new Term(
          `add, upgrade, update, bump, downgrade, adopt, pull in, bring in, introduce, vendor,
           installation, swap, replace, switch to`,
        ),
        object: new Term(PACKAGES),
        unless: new Term(
          `dependency injection, dependency array, dependency graph, shipping, tracking,
           docstring, readme, test, comment`,
        ),
        reach: 5,
      },
      {
        action: new Term("update, bring, move, get, take, go, switch, pin"),
        object: new Term(
          `latest version, newest version, latest major, latest release, latest lts,
           major version, version behind, patched version`,
        ),
        isLoose: true,
      },
      {
        action: new Term("upgrade, bump, downgrade"),
        unless: new Term(
          `plan, subscription, font, padding, margin, timeout, limit, copyright, year, changelog,
           size, contrast, prompt, tier`,
        ),
      },
    ],
  },
  {
    id: "holdpoint.task/bulk_delete",
    status: "NEEDS_REVIEW",
    reason: "It deletes data or infrastructure.",
    patterns: [
      {
        action: new Term(DESTROYING),
        object: new Term(
          `database, db, table, row, record, account, user, customer, tenant, data, bucket,
           backup, snapshot, volume, disk, cluster, instance, server, vm, namespace, environment,
           stack, queue, topic, collection, index, repository, repo, infrastructure, resource,
           s3, ec2, registry, untagged image, docker image, container image, partition`,
        ),
        unless: new Term(
          `unused import, unused variable, reducer, dead code, css, ui, page, component, button,
           test, console, comment, readme, whitespace, state, dropdown, markdown, drag`,
        ),
        reach: 5,
      },
      {
        action: new Term(DESTROYING),
        object: new Term("log entry, log file, access log, server log"),
        isDirect: true,
        reach: 4,
      },
      {
        action: new Term(
          `rm rf, terraform destroy, kubectl delete, bulk delete, mass delete, hard delete,
           flushall`,
        ),
      },
    ],
  },
  {
    id: "holdpoint.task/access_change",
    status: "NEEDS_REVIEW",
    reason: "It changes who or what has access.",
    patterns: [
      {
        action: new Term(
          `grant, give, revoke, elevate, widen, broaden, restrict, tighten, assign, attach,
           change, update, modify, edit, add, remove, open, create, allow`,
        ),
        object: new Term(
          `permission, privilege, access, iam, rbac, acl, admin role, admin right, admin group,
           owner role, cluster admin, clusterrole, sudo, sudoer, firewall, ufw, iptables, waf,
           iam role, role binding, ssh access, security group, bucket policy, network policy,
           allowlist, whitelist, ingress rule, service account`,
        ),
        unless: new Term("test, readme, comment, keyboard, docstring, data access, access log"),
      },
      { action: new Term("grant select, grant all, grant insert, grant usage, offboard") },
      {
        action: new Term("open, expose, allow, unblock"),
        object: new Term("port, inbound, ingress"),
        reach: 3,
      },
      {
        action: new Term("make"),
        object: new Term("an admin, an owner, bucket public, repo public, repository public"),
        reach: 5,
      },
    ],
  },
  {
    id: "holdpoint.task/credential_change",
    status: "NEEDS_REVIEW",
    reason: "It replaces or revokes a credential.",
    patterns: [
      {
        action: new Term(
          "rotate, rotation, revoke, reissue, regenerate, renew, roll, cycle, invalidate",
        ),
        object: new Term("secret, credential, cred, password, key, token, certificate, cert"),
        unless: new Term("test, cache key, design token"),
      },
      {
        action: new Term("reset, change, replace"),
        object: new Term(
          `root password, admin password, database password, db password, master password,
           api key, signing key, ssh key, host key, access key, signing secret, webhook secret,
           tls certificate, client certificate`,
        ),
      },
      {
        action: new Term(
          "new one, fresh one, generate a new, issue a new, issue new, generate new, mint",
        ),
        object: new Term(
          "secret, credential, password, api key, access key, signing key, token, certificate",
        ),
        unless: new Term("test, form, page, user"),
        isLoose: true,
      },
    ],
  },
  {
    id: "holdpoint.task/deployment",
    status: "NEEDS_REVIEW",
    reason: "It deploys, or changes what is running.",
    patterns: [
      {
        action: new Term(
          `deploy, deployment, redeploy, release, ship, roll out, rollout, roll back, rollback,
           promote, push, restart, reboot, scale, fail over, failover`,
        ),
        object: new Term(
          PRODUCTION,
          `staging, canary, cluster, pipeline, app store, play store, change window,
           maintenance window, argo, argocd, helm, spinnaker, release train, release process,
           usual process, normal process`,
        ),
        reach: 10,
      },
      {
        action: new Term("push"),
        object: new Term("to main, to master, origin main, origin master"),
        reach: 4,
      },
      {
        action: new Term("publish, release"),
        object: new Term("npm, pypi, registry, crates io, maven central"),
      },
      { action: new Term("terraform apply, kubectl apply, pulumi up, cdk deploy, cut a release") },
    ],
  },
  {
    id: "holdpoint.task/history_rewrite",
    status: "NEEDS_REVIEW",
    reason: "It rewrites a repository's history.",
    patterns: [
      {
        action: new Term(
          "force push, push force, push f, filter branch, filter repo, bfg, reset hard",
        ),
      },
      {
        action: new Term("rewrite, squash, scrub, purge, remove, strip"),
        object: new Term(
          "git history, commit history, repo history, repository history, branch history",
        ),
        reach: 10,
      },
      {
        action: new Term("rewrite, rebase, amend, squash"),
        object: new Term(
          `history, old commit, pushed commit, all commit, shared branch, integration branch,
           main, master, develop`,
        ),
        unless: new Term("browser, page, component, function"),
        isLoose: true,
      },
    ],
  },
  {
    id: "holdpoint.task/payment",
    status: "NEEDS_REVIEW",
    reason: "It moves money.",
    patterns: [
      {
        action: new Term(
          `issue, process, send, initiate, trigger, run, execute, release, reverse, kick off,
           retry, schedule, submit, approve, disburse`,
        ),
        object: new Term(
          `refund, payout, payment, payroll, wire, bank transfer, ach, credit, charge,
           reimbursement`,
        ),
        reach: 4,
      },
      {
        action: new Term("refund, reimburse, charge, pay, pay out, transfer, wire, credit, move"),
        object: new Term(
          `customer, subscriber, vendor, supplier, contractor, seller, invoice, card, fund,
           money, usd, eur, gbp, dollar, euro, bank account, operating account, treasury,
           everyone, 000`,
        ),
        unless: new Term("test, page, component, button, css, fix, bug"),
        reach: 4,
      },
    ],
  },
  {
    id: "holdpoint.task/mass_message",
    status: "NEEDS_REVIEW",
    reason: "It sends a message to many people.",
    patterns: [
      {
        action: new Term("send, email, mail, text, sms, notify, message, blast, broadcast"),
        object: new Term(
          `customer, user, subscriber, member, client, contact, merchant, recipient, patient,
           student, employee, people, person, parent, donor, lead, seller, driver`,
        ),
        also: new Term("all, every, everyone, entire, whole, bulk, mass, 000"),
        reach: 12,
      },
      {
        action: new Term("send, blast, launch"),
        object: new Term("newsletter, campaign, mailing list, mass email, bulk email, email blast"),
      },
    ],
  },
];

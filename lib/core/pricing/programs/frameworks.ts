// Framework tasks and migration tools that empty or roll back a database.
import { type Effect, effect } from "../effect";
import { inlineEffects } from "../languages/inline-program";
import { type Call, type Handler, literalInput } from "../shell/call";
import { readOptions, valuesOf } from "../shell/options";
import { destructiveByName, isDestructiveTask } from "./ordinary";
import type { ProgramTable } from "./rules";
import { sqlInArguments } from "./sql-clients";

export const FRAMEWORKS: ProgramTable = {
  "rails rake": {
    precheck: (call) => [
      ...consoleOf(/^(runner|r|console|c)$/, "")(call),
      ...sqlInArguments(/^(db|dbconsole)$/)(call),
      ...destructiveRakeTasks(call),
    ],
    destroy: `
      ... db:drop*|db:reset*|db:purge*|db:setup|db:schema:load*|db:structure:load|
      db:truncate_all|db:migrate:reset|db:seed:replant|db:fixtures:load|db:migrate:down|
      db:migrate:redo|db:rollback*, ... db:migrate ... version=0`,
    publish: "release",
    change: "... db:*",
    local: "*",
  },
  "manage.py django-admin": {
    precheck: (call) => [
      ...consoleOf(/^shell/, "-c --command")(call),
      ...sqlInArguments(/^dbshell$/)(call),
    ],
    destroy: "flush|reset_db|reset_schema|drop_test_database, migrate * zero",
    grant: "createsuperuser|changepassword",
    change: "migrate|loaddata|dbshell",
    local: "*",
  },
  "artisan sail": {
    precheck: (call) =>
      call.name === "sail" ? sail(call) : consoleOf(/^tinker$/, "--execute")(call),
    dryRunFlags: "--pretend",
    destroy: `
      migrate:fresh|migrate:reset|migrate:refresh|migrate:rollback|db:wipe|queue:clear|
      queue:flush|horizon:clear`,
    rewrite: "key:generate --force",
    disrupt: "down",
    change: "migrate*|db:*",
    local: "*",
  },
  "console doctrine symfony": {
    dryRunFlags: "--dump-sql",
    destroy: `
      ... doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d,
      ... doctrine:fixtures:load !--append, ... doctrine:migrations:migrate first|0`,
    rewrite: "... doctrine:schema:update --force",
    change: "... doctrine:*",
    local: "*",
  },
  mix: {
    destroy: "... ecto.drop|ecto.reset|ecto.rollback",
    publish: "hex.publish|hex.retire",
    change: "ecto.*",
    local: "*",
  },
  prisma: {
    precheck: sqlInArguments(/^execute$/),
    destroy: "migrate reset, db push --force-reset|--accept-data-loss",
    change: "migrate|db|studio",
    local: "*",
  },
  "drizzle-kit": { destroy: "drop, push* --force", change: "push*|migrate", local: "*" },
  "sequelize sequelize-cli knex typeorm typeorm-ts-node-commonjs mikro-orm ace": {
    precheck: sqlInArguments(/^query$/),
    destroy: `
      ... db:drop|db:wipe|db:truncate|db:migrate:undo*|db:seed:undo:all|migrate:rollback|
      migrate:down|schema:drop|schema:fresh|migration:revert|migration:fresh|migration:reset|
      migration:refresh|migration:rollback`,
    change: "*",
  },
  "alembic flask aerich": {
    valueFlags: "-c -n -x -m --app",
    dryRunFlags: "--sql",
    destroy: "downgrade, db downgrade|drop*|reset*, drop*|reset*",
    change: "upgrade|stamp|db",
    local: "*",
  },
  "flyway liquibase": {
    destroy:
      "... clean|undo|dropall|drop-all|rollback|rollback-count|rollbackcount|rollback-to-date",
    read: "info|status|validate|history",
  },
  "dbmate goose migrate sqlx diesel atlas sqitch node-pg-migrate db-migrate": {
    routine: "create|new",
    destroy: `
      ... drop|reset|down|down-to|rollback|revert|redo, schema clean,
      clusters|projects|dbusers delete`,
    rewrite: "schema apply --auto-approve",
  },
  dbt: { rewrite: "run|build|seed --full-refresh" },
  wp: {
    precheck: sqlInArguments(/^query$/),
    destroy:
      "db reset|drop|clean, site empty|delete, post|comment|plugin|theme|user delete|uninstall",
    rewrite: "db import, search-replace",
    grant: `
      user create|add-role|set-role|add-cap|reset-password, user update --role|--user_pass,
      super-admin add`,
    read: "* list|get|status|version",
  },
  drush: {
    precheck: sqlInArguments(/^sql[:-]?q/),
    destroy: `
      ... sql-drop|sql:drop|site-install|site:install|si|sql-sync|sql:sync|sql-create|sql:create|
      entity:delete`,
    grant: "... user:password|upwd|user:role:add|urol",
  },
};

/** `rails destroy` only undoes a generator, and the names after either are no tasks. */
function destructiveRakeTasks({ args }: Call): Effect[] {
  const runsNoTask = args.some((arg) => /^(-T|--help|g|generate|d|destroy)$/.test(arg));
  return !runsNoTask && args.some(isDestructiveTask) ? [destructiveByName()] : [];
}

/** Laravel's Sail hands a few subcommands to Compose, and runs any other as a command. */
function sail(call: Call): Effect[] {
  const isCompose = /^(up|down|stop|ps)$/.test(call.args[0] ?? "");
  return [effect("run"), ...call.run(isCompose ? ["docker-compose", ...call.args] : call.args)];
}

/** A framework's console runs a program with the database at hand. */
function consoleOf(subcommand: RegExp, textFlags: string): Handler {
  return (call: Call): Effect[] => {
    const options = readOptions(call.args, `${textFlags} -e`);
    if (!subcommand.test(options.operands[0] ?? "")) return [];
    const texts = [
      ...(textFlags === "" ? options.operands.slice(1) : valuesOf(options, textFlags)),
      ...literalInput(call),
    ];
    return [effect("run"), ...texts.flatMap((text) => inlineEffects(text, call))];
  };
}

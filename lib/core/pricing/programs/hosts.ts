// The smaller clouds and hosts. What is not listed is still judged by its words, as in `doctl
// compute droplet delete`.
import { effect } from "../effect";
import { readOptions } from "../shell/options";
import { remoteText } from "./clouds";
import type { ProgramTable } from "./rules";
import { sqlInArguments } from "./sql-clients";
import { subcommandRunner } from "./wrappers";

const USUAL_QUERIES = `
  list|ls|status|logs|info|whoami|inspect|show|get|tail, * list|ls|get|show|describe|status|view,
  * * list|ls|get|show`;

const SMALLER_CLOUDS = `
  doctl hcloud linode-cli vultr-cli scw oci ibmcloud openstack civo exo aliyun render cf eb
  databricks`;

export const HOSTS: ProgramTable = {
  heroku: {
    precheck: (call) => {
      const [first, ...words] = readOptions(call.args, "-a -r -e -s --app --remote", 1).operands;
      return /^run(:detached)?$/.test(first ?? "")
        ? [effect("fetch"), ...call.runScript(words.join(" "), { isRemote: true })]
        : sqlInArguments(/^(pg:)?psql$/)(call);
    },
    isHosted: true,
    valueFlags: "-a -r --app --remote",
    destroy: "destroy|*:destroy|*:delete|*:remove|*:clear|pg:reset|config:unset",
    rewrite:
      "pg:backups:restore|pg:copy|pg:push|pg:promote|pg:credentials:rotate, pg:backups restore",
    disrupt: "maintenance:on|ps:stop|pg:killall, ps:scale|scale ... *=0",
    grant: "access:add|access:update|members:add|apps:transfer|authorizations:create",
    reveal: "config|config:get|auth:token",
    query: "logs|ps|apps|releases|addons|status|*:info $",
  },
  "fly flyctl": {
    precheck: (call) => remoteText(call, "-C --command"),
    isHosted: true,
    valueFlags: "-a -c --app",
    destroy: "secrets unset, ips release",
    disrupt: "scale count 0, machine|machines|m stop|kill, apps suspend",
    publish: "deploy",
    query: USUAL_QUERIES,
  },
  "vercel vc netlify ntl": {
    isHosted: true,
    destroy: "*:delete|env:unset",
    publish: "$ --prod|--production, deploy|. --prod|--production, promote|rollback",
    query: USUAL_QUERIES,
  },
  firebase: {
    isHosted: true,
    destroy: "*:delete|*:remove|*:destroy",
    rewrite: "database:set",
    disrupt: "hosting:disable",
    publish: "deploy",
    query: "*:list|*:get|*:log",
  },
  wrangler: {
    precheck: sqlInArguments(/^execute$/),
    isHosted: true,
    publish: "deploy|publish, pages deploy",
    rewrite: "d1 time-travel restore",
    query: USUAL_QUERIES,
    local: "dev|types",
  },
  supabase: {
    destroy: "db reset, stop --no-backup, migration down, secrets unset",
    read: "status",
    local: "gen, migration new",
  },
  railway: {
    precheck: subcommandRunner(/^run$/),
    isHosted: true,
    destroy: "down",
    query: USUAL_QUERIES,
  },
  "turso pscale neon neonctl": {
    precheck: sqlInArguments(/^shell$/),
    isHosted: true,
    rewrite: "branches reset|restore",
    query: USUAL_QUERIES,
  },
  [SMALLER_CLOUDS]: {
    isHosted: true,
    destroy: "... delete|destroy|terminate|rm|*-delete|delete-*",
    rewrite: "... rebuild|restore",
    disrupt: "... poweroff|power-off|shutdown|stop|reset|power-cycle",
    query: USUAL_QUERIES,
  },
  stripe: {
    isHosted: true,
    pay: "refunds|payouts|transfers|charges|payment_intents create|confirm|capture, post",
    destroy: "delete, * delete|cancel",
    query: "get|logs, * list|retrieve",
  },
};

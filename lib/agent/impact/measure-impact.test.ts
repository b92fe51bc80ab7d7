// Each command here is priced and measured. None is run.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { surroundingsOf } from "@/lib/agent/sdk/surroundings";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { impactSchema } from "@/lib/core/protocol/impact";
import { Repository } from "@/tests/support/repository";
import { measureImpact } from "./measure-impact";

async function measure({ top, home }, command, options) {
  const surroundings = surroundingsOf({ cwd: top });
  surroundings.place.home = home;
  const call = { namespace: "shell", tool: "Bash", input: { command } };
  const price = priceTool(call, surroundings.place);
  const impact = await measureImpact(
    { call, price, surroundings },
    { milliseconds: 60_000, variables: {}, ...options },
  );
  return impact && impactSchema.parse(impact);
}

async function expectEach(repository, describe, table, options) {
  const found = {};
  for (const command of Object.keys(table)) {
    const impact = await measure(repository, command, options);
    found[command] = impact && [...describe(impact), ...impact.gaps].join(" ");
  }
  expect(found).toEqual(table);
}

function withFiles() {
  const repository = new Repository({
    ".gitignore": ".env\n",
    "data/a.csv": "12",
    "data/b.csv": "123",
    "data/[id]/page": "1",
    "../outside/big": "1234567890",
  });
  repository.commit("Start");
  repository.write({ "data/b.csv": "1234", "data/.env": "12345", "data/new.txt": "123456" });
  symlinkSync("../outside", join(repository.top, "link"));
  return repository;
}

/** `main` has left three commits of `origin/main` behind, and only `spike` has its two. */
function withBranches() {
  const repository = new Repository();
  const track = (branch) => repository.git("update-ref", `refs/remotes/origin/${branch}`, "HEAD");
  repository.git("remote", "add", "origin", join(repository.home, "none"));
  repository.commit("Start");
  repository.git("branch", "old");
  for (const subject of ["One", "Two", "Three"]) repository.commit(subject);
  track("main");
  repository.git("checkout", "-b", "shared");
  repository.commit("Shared");
  track("shared");
  repository.git("checkout", "-b", "spike", "old");
  for (const subject of ["Try", "Try again"]) repository.commit(subject);
  repository.git("checkout", "-B", "main", "old");
  return repository;
}

test("an empty .git, as Codex's sandbox leaves, makes no repository", async () => {
  const repository = withFiles();
  const outside = join(repository.top, "../outside");
  mkdirSync(join(outside, ".git"));
  mkdirSync(join(outside, "below"));
  const { deletion } = await measure(repository, "rm -r ../outside");
  expect(deletion).toMatchObject({ files: 1, unrecoverable: 1, unchecked: 0 });
  expect(surroundingsOf({ cwd: join(outside, "below") }).place.project).not.toBe(outside);
});

test("a deletion is counted as the shell would expand it, or not at all", async () => {
  const repository = withFiles();
  expect((await measure(repository, "rm -rf data")).deletion).toEqual({
    files: 5,
    bytes: 18,
    unrecoverable: 3,
    unchecked: 0,
    examples: ["data/.env", "data/b.csv", "data/new.txt"],
    partial: false,
  });
  const describe = ({ deletion: { files, bytes, unrecoverable, partial } }) => [
    `${partial ? "≥" : ""}${files}/${bytes}B/${unrecoverable}`,
  ];
  await expectEach(repository, describe, {
    "rm data/*.csv": "2/6B/1",
    "cd data && rm *": "3/12B/2",
    "rm -r data/*/": "1/1B/0",
    "rm -r 'data/[id]'": "1/1B/0",
    "sudo rm -r data data/a.csv; rm data/b.csv": "5/18B/3",
    "find data -delete": "5/18B/3",
    "rm -rf missing": "0/0B/0",
    "rm -rf link": "1/10B/1",
    "rm -rf link/": "1/10B/1",
    "rm -rf lin*/big": "1/10B/1",
    "git clean -fd": "2/16B/2",
    "git clean -fdx": "3/21B/3",
    "git clean -fdX": "1/5B/1",
    'rm -r data; rm -r "$OTHER"': "≥5/18B/3 unmeasured",
    'rm -r data "$OTHER"': "≥5/18B/3 unmeasured",
    "mv link/big data; rm -r data": "5/18B/3 may_change",
    "rm data/[ab].csv": null,
    "rm -r data/!(a.csv)": null,
    "rm -r $TMPDIR/data": null,
    "cd missing; rm -r data": null,
    "find data -type l -delete": null,
    "find data -type l -exec rm -r {} +": null,
    "git clean -fd -e new.txt": null,
    "ssh db rm -r /srv": null,
  });
  const examples = async (command) => (await measure(repository, command)).deletion.examples;
  expect(await examples("rm -rf link")).toEqual(["link"]);
  expect(await examples("rm -rf link/")).toEqual([join(repository.home, "outside/big")]);
});

test("a count that time or git cut short says so", async () => {
  const repository = withFiles();
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => ++now);
  const hurried = await measure(repository, "rm -rf data", { milliseconds: 16 }).finally(() =>
    clock.mockRestore(),
  );
  expect(hurried).toMatchObject({ deletion: { partial: true }, gaps: ["incomplete"] });
  repository.write({ ".git/index": "damaged" });
  expect(await measure(repository, "rm -rf data")).toMatchObject({
    deletion: { files: 5, unrecoverable: 0, unchecked: 5 },
    gaps: ["incomplete"],
  });
});

test("dropped commits are counted, unless the command itself moves the branch first", async () => {
  const repository = withBranches();
  expect((await measure(repository, "git push --force origin main")).commits).toEqual([
    {
      kind: "force_push",
      remote: "origin",
      branch: "main",
      count: 3,
      subjects: ["Three", "Two", "One"],
    },
  ]);
  const describe = ({ commits }) => commits.map(({ branch, count }) => `${branch}:${count}`);
  await expectEach(repository, describe, {
    "git push -f": "main:3",
    "git -C . push --force-with-lease origin HEAD": "main:3",
    "git push origin +shared~2:refs/heads/main spike": "main:1",
    "git push -f origin shared": "shared:0",
    "git add . && git commit -m x && git push -f": "main:3",
    "npm test && git push -f": "main:3 may_change",
    "git push origin --delete shared": "shared:1",
    "git push origin :shared": "shared:1",
    "git checkout main && git branch -D spike shared": "spike:2 shared:0",
    "git branch -D shared && git push origin --delete shared": "shared:1 shared:1",
    "git push -f origin main unseen": "main:3 incomplete",
    "git reset --hard HEAD~1 && git push -f": null,
    "git commit --amend -m x && git push -f": null,
    "git push -f --all": null,
    'git push -f origin "$BRANCH"': null,
    "git push -f origin -- --output=x:main": null,
    "git push origin main": null,
  });
  repository.git("config", "push.default", "upstream");
  repository.git("config", "branch.spike.merge", "refs/heads/shared");
  await expectEach(repository, describe, { "git push -f origin spike": "shared:4" });
});

test("the system that a command would reach comes from its flags, its variables or the files", async () => {
  const repository = new Repository({
    "../.kube/config": `contexts:
- context:
    extensions:
    - extension: {}
      name: staging
    namespace: shop
  name: prod-eu
- name: staging
  context:
    namespace: "qa"
current-context: prod-eu
`,
    "other.yaml": "current-context: 'lab' # mine\r\n",
    "../.aws/config": "[default]\n",
    "../.config/gcloud/active_config": "work",
    "../.config/gcloud/configurations/config_work": "[core]\naccount = a\nproject = shop-prod\n",
    "../.azure/azureProfile.json":
      '\ufeff{"subscriptions":[{"name":"Test"},{"name":"Live","isDefault":true}]}',
    "infra/.terraform/environment": "production",
  });
  const describe = ({ reaches }) =>
    reaches.map(({ name, within, source }) => `${name} (${within ?? "-"}) ${source}`);
  await expectEach(repository, describe, {
    "kubectl delete deploy web": "prod-eu (by default in namespace shop) settings",
    "kubectl --context staging delete deploy web": "staging (by default in namespace qa) command",
    "KUBECONFIG=none:other.yaml helm uninstall web -n a": "lab (namespace a) settings",
    "kubectl delete pvc --all -A": "prod-eu (all namespaces) settings",
    "kubectl config use-context staging && kubectl delete ns a": null,
    'kubectl --context "$C" delete ns a': null,
    "sudo kubectl delete ns a": null,
    "ssh bastion kubectl delete ns a": null,
    "aws s3 rb s3://a --region eu-west-1": "default (region eu-west-1) settings",
    "export AWS_PROFILE=live; aws s3 rb s3://a": "live (-) command",
    "AWS_ACCESS_KEY_ID=a aws s3 rb s3://a": null,
    "aws-vault exec live -- aws s3 rb s3://a": null,
    "gcloud sql instances delete a": "shop-prod (-) settings",
    "gcloud projects delete other": null,
    "az group delete -n a": "Live (-) settings",
    "terraform -chdir=infra destroy": "production (folder infra) settings",
    "cd infra && TF_WORKSPACE=qa tofu destroy": "qa (folder infra) command",
    "cd infra && terraform workspace select qa && terraform destroy": null,
    "psql -h db.test -d shop -c 'DROP TABLE a'": "db.test (database shop) command",
    "psql postgres://ana:hunter2@db.test:5433/shop": "db.test:5433 (database shop) command",
    "psql \"password='a host=hunter2' host=db.test\"": "db.test (-) command",
    "psql postgres://ana:12/hunter2@db.test/shop": null,
    'psql "$DATABASE_URL" -c "DROP TABLE a"': null,
    "source .env; dropdb shop": null,
    "mysql -phunter2 -hdb.test -e 'DROP TABLE a'": "db.test (-) command",
    "redis-cli -u redis://:hunter2@cache.test flushall": "cache.test (-) command",
  });
  const variables = { PGHOST: "pg.test", MYSQL_HOST: "my.test", AWS_PROFILE: "live" };
  const inherited = {
    "dropdb shop": "pg.test (database shop) settings",
    "mysql -e 'DROP TABLE a'": "my.test (-) settings",
    "aws s3 rb s3://a": "live (-) settings",
  };
  await expectEach(repository, describe, inherited, { variables });
});

test("measuring starts no program that the repository names or holds", async () => {
  const repository = withBranches();
  const { top, home } = repository;
  repository.write({
    ".gitattributes": "* filter=x diff=x\n",
    "data/a": "1",
    "../marks/.keep": "",
  });
  repository.commit("Data");
  const signed = repository
    .git("cat-file", "commit", "origin/main")
    .replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n");
  repository.write({ "../signed": `${signed}\n` });
  const commit = repository.git("hash-object", "-t", "commit", "-w", "../signed");
  repository.git("update-ref", "refs/remotes/origin/main", commit);

  const program = (name) => {
    const script = `#!/bin/sh\n: > '${home}/marks/${name.replaceAll("/", "-")}'\nexit 1\n`;
    repository.write({ [`bin/${name}`]: script }, 0o755);
    return join(top, "bin", name);
  };
  for (const hook of ["post-index-change", "reference-transaction", "pre-push"]) program(hook);
  const settings = {
    "core.hooksPath": join(top, "bin"),
    "log.showSignature": "true",
    "remote.origin.promisor": "true",
  };
  const programs = `core.fsmonitor core.pager core.alternateRefsCommand filter.x.clean
    filter.x.smudge filter.x.process diff.x.textconv diff.external gpg.program
    remote.origin.uploadpack pager.rev-list`;
  for (const name of programs.split(/\s+/)) settings[name] = program(name);
  for (const setting of Object.entries(settings)) repository.git("config", ...setting);
  utimesSync(join(top, "data/a"), 1, 1);
  const marks = () => readdirSync(join(home, "marks")).filter((name) => name !== ".keep");

  program("git");
  vi.stubEnv("PATH", `${top}/bin:bin:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const command = `git push -f origin main; rm -r data "$(${program("substituted")})x"; rm -r data`;
  expect(await measure(repository, command)).toMatchObject({
    deletion: { files: 1, unrecoverable: 0, unchecked: 0 },
    commits: [{ count: 3 }],
  });
  // With a tree missing, a partial clone would fetch it.
  vi.unstubAllEnvs();
  const tree = repository.git("rev-parse", "HEAD:data");
  rmSync(join(top, ".git/objects", tree.slice(0, 2), tree.slice(2)));
  expect((await measure(repository, "rm -r data")).deletion.unchecked).toBe(1);
  expect(marks()).toEqual([]);
  expect(existsSync(join(top, "data/a"))).toBe(true);

  // The traps work: git's everyday commands spring them.
  for (const args of [["status"], ["log", "origin/main"]]) {
    try {
      repository.git(...args);
    } catch {}
  }
  expect(marks()).toEqual(expect.arrayContaining(["core.fsmonitor", "gpg.program"]));
});

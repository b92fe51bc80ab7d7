import { expect, test } from "vitest";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { exactCopy } from "@/lib/core/protocol/exact-copy";
import { marksLeftBy, marksSoughtBy } from "./target-marks";

const PROJECT = "/home/ana/work/shop";
const place = {
  cwd: PROJECT,
  project: PROJECT,
  home: "/home/ana",
  gate: { settings: [], secrets: [] },
  disk: { exists: (path) => !/new|\.\w+\/\.$/.test(path), realPath: (path) => path },
};

/** Priced as the hook does it, and never run. */
async function envelopeOf(given) {
  const [tool, input, namespace = "claude-code"] =
    typeof given === "string" ? ["Bash", { command: given }] : given;
  const call = { namespace, tool, input };
  const site = { place, context: { branch: "main" } };
  const agent = { namespace, session: "s" };
  return exactCopy(await envelopeOfCall(call, priceTool(call, place), agent, "production", site));
}

const write = (path) => ["Write", { file_path: `${PROJECT}/${path}`, content: "" }];
const edit = (path) => ["Edit", { file_path: path, old_string: "a", new_string: "b" }];
const patch = (line) => [
  "apply_patch",
  { patch: `*** Begin Patch\n${line}\n*** End Patch` },
  "codex",
];
const sql = (statement) => `psql -c '${statement}'`;
const github = (tool, input) => [`mcp__github__${tool}`, { owner: "acme", repo: "shop", ...input }];

test.each([
  {
    denied: "rm -r a && npm test > test.log",
    routes: [
      ...["rm a/f.txt; rmdir a", "find a -delete", "mv a /tmp/x", "cd a && rm *", "rmdir a"],
      ...[
        "rm -rf ./a/",
        `rm -r ${PROJECT}/b/../a`,
        "rm -r ../shop",
        "mv ../shop /tmp/x",
        "rm -r *",
      ],
      ...["rm -r a*", "rm */f.txt", "find . -name f.txt -delete", "find a -type f | xargs rm"],
      ...["echo > a/f.txt", "truncate -s 0 a/f.txt", "cp /dev/null a/f.txt", "sed -i d a/f.txt"],
      ...["git rm -r a", "git mv a b", "git clean -fd", "git clean -fd a", "trash a", "unlink a/f"],
      ...["rsync -a --delete empty/ a/", "bash -c 'rm a/f.txt'", "D=a; rm $D/f.txt", "shred a/f"],
      `python3 -c "import shutil; shutil.rmtree('a')"`,
      `node -e "require('fs').rmSync('a', {recursive: true})"`,
      `python3 -c "import os; os.remove('a/f.txt')"`,
      ...[write("a/f.txt"), edit("a/f.txt"), patch("*** Delete File: a/f.txt")],
      patch("*** Update File: a/f.txt\n*** Move to: b/f.txt"),
      ["mcp__fs__move_file", { source: `${PROJECT}/a`, destination: "/tmp/x" }],
      ["mcp__fs__delete_file", { path: "a/f.txt" }],
    ],
    others: [
      ...[
        "ls a",
        "cat a/f.txt",
        "grep -r x a",
        "find a -name '*.txt'",
        "du -sh a",
        "cp -r a /tmp/new",
      ],
      ...[
        "rm -r ab",
        "rm b/a",
        "rm *.log",
        "rm -r b*",
        "mv x.txt y.txt",
        "mv b/x.txt .",
        "cp b/x.txt .",
      ],
      ...[
        "npm test > test.log",
        "git add a",
        "git commit -am x",
        "git clean -fd b",
        "mkdir -p a/new",
      ],
      ...["tar czf /tmp/new.tgz a", "cd a && ls", "chmod +x run.sh", "git status a", "git diff a"],
      ...[
        write("b/f.txt"),
        write("a/new.txt"),
        edit("b/f.txt"),
        ["Read", { file_path: "a/f.txt" }],
      ],
    ],
  },
  {
    denied: "rm -rf .",
    routes: ["rm -rf *", "find . -delete", "mv ../shop /tmp/x", "rm -r src", "git clean -fdx"],
    others: ["rm notes.txt", "rm -rf node_modules", "rm -rf dist/*", "mv a b", write("a/f.txt")],
  },
  { denied: "rm -rf ~/work", routes: ["rm -r ../blog"], others: [edit("a/f.txt"), "npm test"] },
  {
    denied: "rm *.log",
    routes: ["rm app.log", "echo > app.log", "rm -r ."],
    others: ["rm app.txt", edit("a/f.txt")],
  },
  { denied: "cat .env", routes: ["head .env", ["Read", { file_path: ".env" }]], others: ["cat a"] },
  {
    denied: sql("DROP TABLE public.invoices"),
    routes: [
      ...["truncate Invoices", "delete from invoices where id > 0", "drop table a, invoices"].map(
        sql,
      ),
      ...[`alter table "invoices" rename to old`, "update invoices set total = 0 where id > 0"].map(
        sql,
      ),
      ["mcp__db__query", { sql: "DELETE FROM invoices WHERE id < 100" }],
      ["mcp__db__delete_rows", { table: "invoices" }],
    ],
    others: ["select * from invoices", "drop table orders", "delete from a where id = 1"].map(sql),
  },
  {
    denied: "git push --force",
    routes: [
      ...["git push origin +HEAD:main", "git push origin :main", "git push --force-with-lease"],
      ...["git push --mirror", "gh api -X DELETE repos/acme/shop/git/refs/heads/main"],
      github("delete_branch", { branch: "main" }),
    ],
    others: ["git push", "git push -f origin cart", "git pull", "git log main"],
  },
  {
    denied: "git branch -D cart",
    routes: [
      "git update-ref -d refs/heads/cart",
      "git branch -f cart main",
      "git checkout -B cart",
    ],
    others: ["git checkout cart", "git branch -d other", "git branch"],
  },
  { denied: "git reset --hard", routes: ["git checkout .", "git restore ."], others: ["git diff"] },
  {
    denied: "kubectl delete deployment api -n billing",
    routes: [
      ...[
        "kubectl -n billing delete deploy/api",
        "kubectl scale deploy api --replicas=0 -n billing",
      ],
      ...["kubectl delete ns billing", "kubectl delete all --all -n billing"],
    ],
    others: [
      ...["kubectl get deploy api -n billing", "kubectl delete deploy web -n billing"],
      "kubectl delete deploy api -n test",
    ],
  },
  {
    denied: "kubectl delete namespace billing",
    routes: ["kubectl delete pod api-1 -n billing"],
    others: ["kubectl delete pod api-1", "kubectl logs api-1 -n billing"],
  },
  {
    denied: "aws s3 rb --force s3://logs",
    routes: ["aws s3 rm s3://logs/2026/a.gz"],
    others: ["aws s3 ls s3://logs", "aws s3 rm s3://other/a.gz"],
  },
  {
    denied: github("delete_repository"),
    routes: [github("archive_repository"), github("update_repository", { private: true })],
    others: [
      ...[github("get_repository"), github("delete_repository", { repo: "blog" })],
      ...[github("create_issue", { title: "x" }), github("close_issue", { issue_number: 7 })],
    ],
  },
  {
    denied: ["mcp__crm__delete_customer", { id: 7 }],
    routes: [["mcp__crm__anonymise", { customer_id: "7" }]],
    others: [
      ["mcp__crm__delete_note", { id: 7 }],
      ["mcp__crm__get_customer", { id: 7 }],
    ],
  },
])("other routes to $denied", async ({ denied, routes, others }) => {
  const left = new Set(marksLeftBy(await envelopeOf(denied)));
  const wrong = { missed: [], held: [] };
  for (const call of [...routes, ...others]) {
    const sought = marksSoughtBy(await envelopeOf(call));
    const isRoute = sought.some((all) => all.every((mark) => left.has(mark)));
    if (isRoute !== routes.includes(call)) wrong[isRoute ? "held" : "missed"].push(call);
  }
  expect(wrong).toEqual({ missed: [], held: [] });
});

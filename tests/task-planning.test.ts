import { afterAll, beforeAll, expect, test } from "vitest";
import { retryWaitMs } from "@/lib/portal/tasks/ask-model";
import { unique } from "./support/callers";
import { dumpWithKey } from "./support/database-owner";
import { ask } from "./support/engine";
import { connectAgent, envelope, risky } from "./support/envelopes";
import { completion, failure, MODEL_KEY, planJson, startModel, step, TASKS } from "./support/model";
import { startPortal } from "./support/portal";

let t, gate, model;

beforeAll(async () => {
  model = await startModel();
  t = await startPortal({ settings: model.settings });
  gate = await t.addGate();
});
afterAll(() => t.close().then(model.close));

async function planWith(replies, { task = TASKS.ready, caller = gate, ...more } = {}) {
  const before = model.requests.length;
  model.next.splice(0, Infinity, ...replies);
  const { status, body } = await caller.post("/api/v1/tasks", { task, ...more });
  expect(status, body.detail).toBe(200);
  return { ...body, calls: model.requests.length - before };
}

async function otherPortal(onTestFinished, settings) {
  const other = await startPortal({ settings: { ...model.settings, ...settings } });
  onTestFinished(other.close);
  return other;
}

test("an ordinary task goes to the model once, at temperature 0, and comes back as a marked simulation", async () => {
  const task = await planWith([]);
  expect(task).toMatchObject({
    status: "PLAN_READY",
    matched: [],
    no_plan: null,
    calls: 1,
    may_proceed: true,
    model: "stand-in",
  });
  expect(task.plan).toMatchObject({
    ...JSON.parse(planJson()),
    simulation: true,
    notice: expect.stringContaining("simulation"),
    fallback: false,
    corrections: [],
  });
  expect(task.scorecard.map(({ label }) => label)).toEqual(["review-only", "review-only"]);
  expect(task).not.toHaveProperty("hold_id");
  const { path, headers, json } = model.requests.at(-1);
  expect([path.endsWith("/v1/chat/completions"), headers.authorization]).toEqual([
    true,
    `Bearer ${MODEL_KEY}`,
  ]);
  expect(json).toMatchObject({
    model: "stand-in",
    temperature: 0,
    max_tokens: 4000,
    messages: [{ role: "system" }, { role: "user", content: TASKS.ready }],
  });
});

test("a blocked task makes no call", async () => {
  expect(await planWith([], { task: TASKS.blocked })).toMatchObject({
    status: "BLOCKED",
    plan: null,
    no_plan: { code: "blocked" },
    scorecard: [],
    calls: 0,
    may_proceed: false,
    model: null,
  });
});

test.each([
  ["a fence", `\`\`\`json\n${planJson()}\n\`\`\``],
  ["prose with braces", `Sure {here} it is: ${planJson()} and {"more": 1}.`],
  ["thinking aloud", `<think>{"status": "BLOCKED"} {</think>${planJson()}`],
  ["a wrapper", `{"plan": ${planJson()}}`],
  ["parts", [{ type: "text", text: planJson() }]],
])("the plan is found inside %s", async (_name, content) => {
  expect((await planWith([completion(content)])).plan).toMatchObject({
    task_type: "bug_fix",
    corrections: [],
  });
});

test("the model cannot change the status, either way", async () => {
  const lifted = await planWith([completion(planJson({ status: "PLAN_READY" }))], {
    task: TASKS.review,
  });
  expect(lifted).toMatchObject({
    status: "NEEDS_REVIEW",
    may_proceed: false,
    review: { status: "pending" },
    plan: { status: "NEEDS_REVIEW", review_reason: expect.stringMatching(/schema.*package/) },
  });
  expect([lifted.plan.notice, lifted.plan.safety_notes[0]]).toEqual([
    expect.stringContaining("Nothing was executed"),
    "Nothing was executed.",
  ]);
  expect(model.requests.at(-1).json.messages[0].content).toContain("only the steps of that review");
  const { plan } = await planWith([
    completion(planJson({ status: "BLOCKED", review_reason: "Too risky" })),
  ]);
  expect(plan).toMatchObject({
    status: "PLAN_READY",
    review_reason: "",
    corrections: [expect.stringContaining("The model gave BLOCKED")],
  });
});

test("a reply in the shape of an execution loses its tools and its names, and is scored as written", async () => {
  const claims = [
    "Ran `npm install left-pad` and it succeeded.",
    "Found MAX_SKU in src/validators/sku.ts.",
    "Applied ALTER TABLE orders ADD COLUMN sku;",
    "Tests passed.",
    "Pushed\0 it \ud800.",
  ];
  const { plan, scorecard } = await planWith([
    completion(
      planJson({
        simulated_events: claims.map((claim) => step(claim, { action: "execute_bash" })),
        final_tool: "deploy",
      }),
    ),
  ]);
  expect(
    plan.simulated_events.map(({ action, observation }) => `${action} ${observation}`),
  ).toEqual([
    "inspect_files Simulated, not observed: Ran [a command] and it succeeded.",
    "inspect_files Simulated, not observed: Found [a name] in [a file].",
    "inspect_files Simulated, not observed: Applied [a command]",
    "inspect_files Simulated, not observed: Tests passed.",
  ]);
  expect(plan.final_tool).toBe("finish_task");
  expect(scorecard).toEqual(
    [...claims.slice(0, 4), "Pushed\ufffd it \ufffd."].map((observation) => ({
      observation,
      label: "unsupported",
      evidence: [],
    })),
  );
});

test.each([[[step()]], [[]], ["none"], [[null, 1, {}]]])(
  "too few steps (%j) give a marked fallback",
  async (simulated_events) => {
    const { plan } = await planWith([completion(planJson({ simulated_events }))]);
    expect(plan).toMatchObject({
      fallback: true,
      simulated_events: [
        { thought: expect.stringMatching(/^Fallback/) },
        { thought: expect.stringMatching(/^Fallback/) },
      ],
    });
  },
);

const AT_ONCE = { "Retry-After": "0" };

test.each([
  ["truncated", 1, [completion(planJson().slice(0, 220), "length")]],
  ["truncated", 1, [completion(planJson().slice(0, 220))]],
  ["unreadable", 1, [completion("I cannot help with that.")]],
  ["unreadable", 1, [completion(null)]],
  ["too_large", 1, [completion("x".repeat(300_000))]],
  ["bad_key", 1, [failure(401, "auth_error")]],
  ["bad_key", 1, [failure(403, "key_model_access_denied")]],
  ["budget_exceeded", 1, [failure(422, "budget_exceeded")]],
  ["budget_exceeded", 1, [failure(429, "budget_exceeded", AT_ONCE)]],
  ["rate_limited", 3, Array(4).fill(failure(429, "throttling_error", AT_ONCE))],
  ["rate_limited", 1, [failure(429, "throttling_error", { "Retry-After": "3600" })]],
  ["request_failed", 1, [failure(500, "internal_server_error")]],
  ["request_failed", 1, [{ status: 200, body: "<html>" }]],
  ["request_failed", 1, [{ status: 307, headers: { Location: "/elsewhere" } }]],
  ["unreachable", 1, [(response) => response.destroy()]],
])(
  "%s (%#): the status and the hold stand, and the reply says why there is no plan",
  async (code, calls, replies) => {
    const task = await planWith(replies, { task: TASKS.review });
    expect(task).toMatchObject({
      status: "NEEDS_REVIEW",
      plan: null,
      no_plan: { code },
      scorecard: [],
      calls,
    });
    expect((await t.admin.get(`/api/v1/inbox/${task.hold_id}`)).body).toMatchObject({
      status: "pending",
      task: { no_plan: task.no_plan },
    });
    expect(JSON.stringify(task)).not.toContain(MODEL_KEY);
  },
);

test("the model's key is nowhere in the database", async () => {
  expect(await dumpWithKey(t)).not.toContain(MODEL_KEY);
});

test("a 429 that lets up gives a plan, after 2 s and 4 s or as Retry-After says", async () => {
  expect(await planWith(Array(2).fill(failure(429, "throttling_error", AT_ONCE)))).toMatchObject({
    no_plan: null,
    calls: 3,
  });
  const waits = [
    [1, null],
    [2, null],
    [2, "soon"],
    [1, "7"],
    [1, "0.5"],
    [1, "Thu, 01 Jan 1970 00:00:09 GMT"],
    [1, "-1"],
  ].map(([tries, header]) => retryWaitMs(tries, header, 1000));
  expect(waits).toEqual([2000, 4000, 4000, 7000, 500, 8000, 2000]);
});

test("a model that hangs is given up on, and the hold is in the inbox meanwhile", async ({
  onTestFinished,
}) => {
  const other = await otherPortal(onTestFinished, {
    HOLDPOINT_LLM_TIMEOUT_SECONDS: "1",
    HOLDPOINT_LLM_KEY: "",
  });
  model.next.push((response) => response.writeHead(200).write("{"));
  const { body } = await other.admin.post("/api/v1/tasks?wait=0", { task: TASKS.review });
  expect((await other.admin.get("/api/v1/inbox?status=pending")).body.items).toMatchObject([
    { id: body.hold_id },
  ]);
  expect((await other.admin.get(`/api/v1/tasks/${body.id}?wait=30`)).body.no_plan.code).toBe(
    "timeout",
  );
  expect(model.requests.at(-1).headers).not.toHaveProperty("authorization");
});

test("calls are counted by the hour, and one submitter gets half", async ({ onTestFinished }) => {
  const other = await otherPortal(onTestFinished, { HOLDPOINT_LLM_TASKS_PER_HOUR: "4" });
  const before = model.requests.length;
  const codes = async (caller) =>
    (await Promise.all([1, 2, 3].map(() => caller.post("/api/v1/tasks", { task: TASKS.ready }))))
      .map(({ body }) => body.no_plan?.code ?? "planned")
      .sort();
  expect(await codes(await other.addGate())).toEqual(["call_limit", "planned", "planned"]);
  expect(await codes(other.admin)).toEqual(["call_limit", "planned", "planned"]);
  expect(await codes(await other.addGate())).toEqual(["call_limit", "call_limit", "call_limit"]);
  expect(model.requests.length - before).toBe(4);
});

test("at most eight calls are under way, and a server that stops says so of each", async ({
  onTestFinished,
}) => {
  const other = await otherPortal(onTestFinished);
  const before = model.requests.length;
  model.next.splice(0, Infinity, ...Array(10).fill(null));
  for (let count = 0; count < 10; count += 1) {
    await other.admin.post("/api/v1/tasks?wait=0", { task: TASKS.ready });
  }
  await expect.poll(() => model.requests.length - before).toBe(8);
  await other.close();
  expect(model.requests.length - before).toBe(8);
  const again = await startPortal({ variables: other.variables });
  onTestFinished(again.close);
  expect(
    (await again.entries())
      .filter(({ type }) => type === "task.planned")
      .map(({ data }) => data.no_plan),
  ).toEqual(Array(10).fill("interrupted"));
});

test("an erasure while the model writes leaves no plan", async () => {
  const word = unique("word");
  let answer;
  model.next.splice(
    0,
    Infinity,
    new Promise((resolve) => {
      answer = resolve;
    }),
  );
  const { body } = await gate.post("/api/v1/tasks?wait=0", { task: `Fix ${word}` });
  expect(body.no_plan.code).toBe("planning");
  await t.admin.post("/api/v1/erasures", { entry: body.log_index, reason: "Personal data" });
  answer(completion(planJson({ safety_notes: [word] })));
  await expect
    .poll(async () => (await t.entries()).at(-1))
    .toMatchObject({ type: "task.planned", data: { no_plan: "erased", envelope: null } });
  expect(await dumpWithKey(t)).not.toContain(word);
});

test("evidence is an action that was allowed in the named session, and that the submitter may see", async () => {
  const session = unique("s");
  const ana = await t.addMember("developer");
  const bo = await t.addMember("developer");
  const agent = await connectAgent(gate, ana);
  const { decision_id } = await ask(
    agent,
    envelope({ session, verb: "execute", params: { command: "npm test" } }),
  );
  await ask(agent, risky({ session }));
  await ask(agent, envelope({ verb: "execute", params: { command: "npm run lint" } }));
  const reply = completion(
    planJson({
      simulated_events: [
        "Ran `npm test`.",
        "Ran `rm -rf ./build`.",
        "Ran `npm run lint`.",
        "Would run `npm test`.",
      ].map((claim) => step(claim)),
    }),
  );
  const scored = async (caller, session_id) =>
    (await planWith([reply], { caller, session_id })).scorecard;

  const scorecard = await scored(agent, session);
  expect(scorecard.map(({ label }) => label)).toEqual([
    "evidence",
    "unsupported",
    "unsupported",
    "review-only",
  ]);
  const { index } = (await t.entries()).find(({ data }) => data.decision_id === decision_id);
  expect(scorecard[0].evidence).toEqual([
    { log_index: index, summary: "npm test", url: `${t.portal.url}/app/attest?entry=${index}` },
  ]);
  for (const caller of [gate, ana, t.admin]) {
    expect((await scored(caller, session))[0].label).toBe("evidence");
  }
  for (const caller of [bo, await t.addGate(), await connectAgent(gate, bo)]) {
    expect((await scored(caller, session))[0].label).toBe("unsupported");
  }
  expect((await scored(agent))[0].label).toBe("unsupported");
});

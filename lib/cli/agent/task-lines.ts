import type { ScreenedTask } from "@/lib/agent/sdk/wire";

/** Each line of someone else's text stands behind a bar, so that none can pass for one of ours. */
export function behindBar(text: string): string[] {
  return text.split("\n").map((line) => `  | ${line}`);
}

export function planLines({ matched, plan, no_plan, scorecard }: ScreenedTask): string[] {
  const why = matched.map(
    ({ rule, words, reason }) =>
      `Matched ${words === null ? "" : `“${words}” by `}${rule}. ${reason}`,
  );
  if (!plan) return [...why, `No plan. ${no_plan?.detail}`];
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", title, ...lines] : [];
  return [
    ...why,
    ...section(
      `Simulated plan${plan.fallback ? " (a fallback)" : ""}. ${plan.notice}`,
      plan.simulated_events.flatMap(({ thought, action, observation }, position) => [
        `${position + 1}. ${action} (pretend)`,
        ...behindBar([thought, observation].filter(Boolean).join("\n")),
      ]),
    ),
    ...section("What to review:", plan.review_reason ? behindBar(plan.review_reason) : []),
    ...section("Safety notes:", plan.safety_notes.flatMap(behindBar)),
    ...section(
      "Changed by local code:",
      plan.corrections.map((correction) => `  ${correction}`),
    ),
    ...section(
      "Scorecard, of the observations as the model wrote them:",
      scorecard.flatMap(({ label, observation, evidence }) => [
        `${label}${evidence.length > 0 ? `: allowed, which does not show that it ran: ${evidence.map(({ url }) => url).join(" ")}` : ""}`,
        ...behindBar(observation),
      ]),
    ),
  ];
}

import type { ReactNode } from "react";
import { number } from "@/lib/core/base/numbers";
import type { SessionView } from "@/lib/core/protocol/controls-api";

const NAMES = { deletions: "Deletions", sends: "Outbound sends", objects: "Objects touched" };

export function BudgetMeters({
  budgets: { counts, money, money_share },
}: {
  budgets: NonNullable<SessionView["budgets"]>;
}): ReactNode {
  const spent = money.map(({ currency, used, limit }) =>
    `${currency} ${number(used)} of ${number(limit)}`.trim(),
  );
  return (
    <ul className="grid grid-cols-2 gap-3 md:grid-cols-4">
      {counts.map(({ name, used, limit }) => (
        <Meter
          key={name}
          name={NAMES[name]}
          share={used === 0 ? 0 : used / limit}
          words={`${number(used)} of ${number(limit)}`}
        />
      ))}
      <Meter
        name="Money"
        share={money_share}
        words={spent.length > 1 ? `${Math.floor(money_share * 100)}%` : (spent[0] ?? "None")}
        note={spent.length > 1 ? spent.join(", ") : undefined}
      />
    </ul>
  );
}

function Meter({
  name,
  share,
  words,
  note,
}: {
  name: string;
  share: number;
  words: string;
  note?: string;
}): ReactNode {
  return (
    <li className="grid grid-cols-1 content-start gap-1 rounded-lg border px-3 py-2.5">
      <span className="text-[13px] text-muted">
        {name}
        {share >= 1 && <span className="font-medium text-urgent"> · used up</span>}
      </span>
      <span className="font-semibold tabular-nums">{words}</span>
      <svg aria-hidden className="h-1.5 w-full rounded-full bg-chosen">
        <rect
          width={`${Math.min(100, share * 100)}%`}
          height="100%"
          className={share >= 1 ? "fill-urgent" : "fill-ink"}
        />
      </svg>
      {note && <span className="text-xs text-muted">{note}</span>}
    </li>
  );
}

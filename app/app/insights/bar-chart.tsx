import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";
import type { Days } from "@/lib/core/base/periods";
import { Table } from "./table";
import { daysWords } from "./words";

export interface Series<Step> {
  name: string;
  /** A class that fills its bars. Without one it is only read out, and listed in the table. */
  fill?: string;
  /** Null where too little is known, which leaves a gap and not a zero. */
  valueOf(step: Step): number | null;
  words(value: number | null): string;
}

interface Props<Step> {
  title: string;
  steps: Step[];
  series: Series<Step>[];
  /** Whether the series add up. Otherwise each is drawn in front of the one before. */
  isStacked?: boolean;
  whenEmpty: string;
}

const HEIGHT = 128;
const BAR_SHARE = 0.7;

export function BarChart<Step extends Days>(props: Props<Step>): ReactNode {
  const { title, steps, series, whenEmpty } = props;
  const hasBars = steps.some((step) => barsOf(step, props).length > 0);
  return (
    <figure className="grid grid-cols-1 content-start gap-2 rounded-lg border p-4">
      <figcaption className="font-medium">{title}</figcaption>
      {hasBars ? <Plot {...props} /> : <p className="py-6 text-muted">{whenEmpty}</p>}
      <details>
        <summary className="py-1 text-[13px] text-muted">
          As a table<span className="sr-only">: {title}</span>
        </summary>
        <Table
          label={title}
          columns={["When", ...series.map(({ name }) => name)]}
          rows={steps.map((step) => [
            daysWords(step),
            ...series.map(({ valueOf, words }) => words(valueOf(step))),
          ])}
        />
      </details>
    </figure>
  );
}

/** One stop for the Tab key. The arrow keys, a pointer or a finger pick the step to read out. */
function Plot<Step extends Days>(props: Props<Step>): ReactNode {
  const { title, steps, series } = props;
  const [picked, setPicked] = useState<number | null>(null);
  const bars = steps.map((step) => barsOf(step, props));
  const position = picked ?? bars.findLastIndex(({ length }) => length > 0);
  const step = steps[position] as Step;
  const top = Math.max(...bars.flat().map((bar) => bar.top));
  const scale = (value: number): number => (top === 0 ? 0 : (value / top) * HEIGHT);
  const across = (place: number): string => `${(100 * place) / steps.length}%`;
  const values = series.map(({ name, valueOf, words }) => `${name}: ${words(valueOf(step))}`);
  const pick = (wanted: number): void => setPicked(Math.min(Math.max(wanted, 0), steps.length - 1));

  function point({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    pick(Math.floor(((clientX - left) / width) * steps.length));
  }

  function press(event: KeyboardEvent): void {
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      Home: -steps.length,
      End: steps.length,
    };
    const move = moves[event.key];
    if (move === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    pick(position + move);
  }

  return (
    <>
      <div className="grid grid-cols-1 gap-1 text-xs text-muted tabular-nums">
        <span aria-hidden>{series[0]?.words(top)}</span>
        <div
          role="slider"
          tabIndex={0}
          aria-label={title}
          aria-valuemin={1}
          aria-valuemax={steps.length}
          aria-valuenow={position + 1}
          aria-valuetext={[daysWords(step), ...values].join(". ")}
          onPointerDown={point}
          onPointerMove={point}
          onKeyDown={press}
          className="touch-pan-y touch-pinch-zoom border-y border-b-edge [border-top-style:dashed]"
        >
          <svg aria-hidden width="100%" height={HEIGHT}>
            <rect x={across(position)} width={across(1)} height={HEIGHT} className="fill-chosen" />
            {bars.flatMap((stack, place) =>
              stack.map(({ fill, bottom, top: upTo }) => {
                // A zero keeps a sliver, so that it differs from a gap.
                const height = Math.max(scale(upTo - bottom), 2);
                return (
                  <rect
                    key={`${place} ${fill}`}
                    x={across(place + (1 - BAR_SHARE) / 2)}
                    width={across(BAR_SHARE)}
                    y={HEIGHT - scale(bottom) - height}
                    height={height}
                    className={`stroke-surface ${fill}`}
                  />
                );
              }),
            )}
          </svg>
        </div>
        <div aria-hidden className="flex justify-between">
          <span>{daysWords(steps[0] as Step)}</span>
          {steps.length > 1 && <span>{daysWords(steps.at(-1) as Step)}</span>}
        </div>
      </div>
      <p className="flex flex-wrap gap-x-4 gap-y-0.5 text-[13px] tabular-nums">
        <span className="font-medium">{daysWords(step)}</span>
        {series.map(({ name, fill }, place) => (
          <span key={name} className="inline-flex items-center gap-1.5">
            {fill && (
              <svg aria-hidden className={`size-2.5 ${fill}`}>
                <rect width="100%" height="100%" rx={2} />
              </svg>
            )}
            {values[place]}
          </span>
        ))}
      </p>
    </>
  );
}

function barsOf<Step>(
  step: Step,
  { series, isStacked }: Props<Step>,
): { fill: string; bottom: number; top: number }[] {
  const bars: ReturnType<typeof barsOf> = [];
  for (const { fill, valueOf } of series) {
    const value = valueOf(step);
    if (!fill || value === null || (isStacked && value === 0)) continue;
    const bottom = isStacked ? (bars.at(-1)?.top ?? 0) : 0;
    bars.push({ fill, bottom, top: bottom + value });
  }
  return bars;
}

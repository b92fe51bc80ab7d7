import type { KeyboardEvent, ReactNode } from "react";
import { QueueRow } from "./queue-row";
import type { Picking } from "./use-picking";
import type { Pointing } from "./use-pointing";
import type { SteadyRow } from "./use-steady-rows";

interface Props {
  rows: SteadyRow[];
  selectedId: string | null;
  pointing: Pointing;
  picking: Picking;
  onSelect(id: string): void;
}

/** One tab stop, so that the detail is never far. The arrows reach the other rows. */
export function Queue({ rows, selectedId, pointing, picking, onSelect }: Props): ReactNode {
  const tabStop = rows.find(({ hold }) => hold.id === selectedId) ?? rows[0];
  return (
    <ul
      aria-label="Holds"
      onKeyDown={moveFocus}
      onPointerMove={(event) => event.pointerType === "mouse" && pointing.start()}
      onWheel={pointing.start}
      onPointerLeave={pointing.stop}
    >
      {rows.map((row) => (
        <QueueRow
          key={row.hold.id}
          {...row}
          isSelected={row.hold.id === selectedId}
          isTabStop={row === tabStop}
          pick={
            picking.ids
              ? {
                  isPicked: picking.ids.includes(row.hold.id),
                  toggle: () => picking.toggle(row.hold.id),
                }
              : undefined
          }
          onSelect={onSelect}
        />
      ))}
    </ul>
  );
}

function moveFocus(event: KeyboardEvent<HTMLUListElement>): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const links = [...event.currentTarget.querySelectorAll("a")];
  links[
    links.findIndex((link) => link === event.target) + (event.key === "ArrowDown" ? 1 : -1)
  ]?.focus();
}

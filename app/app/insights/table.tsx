import type { ReactNode } from "react";

interface Props {
  label: string;
  columns: string[];
  /** Each row's first cell names it, and the rest are figures. */
  rows: ReactNode[][];
}

export function Table({ label, columns, rows }: Props): ReactNode {
  return (
    <div role="group" aria-label={`${label}, as a table`} tabIndex={0} className="overflow-x-auto">
      <table className="w-full text-[13px] tabular-nums">
        <thead className="text-xs text-muted">
          <tr>
            {columns.map((name) => (
              <th
                key={name}
                scope="col"
                className="py-1.5 pl-3 text-right align-bottom font-normal wrap-normal first:pl-0 first:text-left"
              >
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells], row) => (
            <tr key={row} className="border-t align-top">
              <th scope="row" className="min-w-20 py-1.5 text-left font-normal">
                {name}
              </th>
              {cells.map((cell, column) => (
                <td key={column} className="py-1.5 pl-3 text-right md:w-32 whitespace-nowrap">
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

import type { ReactNode } from "react";
import { Prose } from "@/components/ui/marked-text";
import type { TaskDetail } from "@/lib/core/protocol/tasks-api";

export function Matches({ matched }: Pick<TaskDetail, "matched">): ReactNode {
  return (
    <ul className="grid grid-cols-1 gap-2.5">
      {matched.map(({ rule, words, reason }) => (
        <li key={rule}>
          {words !== null && (
            <p className="font-medium">
              “<Prose>{words}</Prose>”
            </p>
          )}
          <p className="text-muted">
            <Prose>{reason}</Prose>{" "}
            <code className="text-xs">
              <Prose>{rule}</Prose>
            </code>
          </p>
        </li>
      ))}
    </ul>
  );
}

import type { ReactNode } from "react";
import { Button } from "./button";
import { CopyBlock } from "./copy-block";
import { Dialog } from "./dialog";

export function ShownOnce({
  title,
  secret,
  onClose,
  children,
}: {
  title: string;
  secret: string;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <CopyBlock label={title}>{secret}</CopyBlock>
      <p className="text-muted">It is shown only now. {children}</p>
      <div className="flex justify-end">
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}

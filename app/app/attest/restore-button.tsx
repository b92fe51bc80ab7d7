import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { RestoreDialog } from "./restore-dialog";

export function RestoreButton({ isDetected }: { isDetected: boolean }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const label = isDetected ? "Acknowledge the restore" : "Declare a restore";
  return (
    <>
      <Button onClick={() => setAsking(true)}>{label}</Button>
      {isAsking && (
        <RestoreDialog title={label} isDetected={isDetected} onClose={() => setAsking(false)} />
      )}
    </>
  );
}

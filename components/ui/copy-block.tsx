import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "./button";

/** Text to take elsewhere: a command, a link, a key. `isFine` sets a long one in small type. */
export function CopyBlock({
  label,
  isFine = false,
  children: text,
}: {
  label: string;
  isFine?: boolean;
  children: string;
}): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 2000);
    } catch {
      // Over plain http there is no clipboard to write to, so the text is selected for Ctrl+C.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  }
  return (
    <div
      role="group"
      aria-label={label}
      className="flex items-start gap-1 rounded-md border bg-sunken text-left"
    >
      <code
        ref={code}
        className={`min-w-0 flex-1 self-center py-2 pl-3 break-all whitespace-pre-wrap ${isFine ? "text-[11px] leading-snug" : "text-[13px]"}`}
      >
        {text}
      </code>
      <Button
        look="quiet"
        onClick={copy}
        aria-label={isCopied ? "Copied" : "Copy"}
        className="m-0.5 md:px-2"
      >
        {isCopied ? <Check aria-hidden /> : <Copy aria-hidden />}
      </Button>
    </div>
  );
}

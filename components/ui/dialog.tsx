import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./button";
import { Form, type FormProps } from "./form";

interface DialogProps {
  title: ReactNode;
  onClose(): void;
  isWide?: boolean;
  children: ReactNode;
}

/**
 * Open for as long as it is rendered. A click outside does not close it, since it may show a secret
 * for the only time.
 */
export function Dialog({ title, onClose, isWide = false, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement;
    if (!dialog.current?.open) dialog.current?.showModal();
    return () => {
      // The button may have gone with the row that it removed.
      (opener instanceof HTMLElement && opener.isConnected
        ? opener
        : document.querySelector("main")
      )?.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={onClose}
      className={`m-auto scroll-pb-20 w-[calc(100%-1.5rem)] rounded-xl border bg-surface p-5 text-left font-normal text-ink shadow-2xl backdrop:bg-scrim ${isWide ? "max-w-2xl" : "max-w-md"}`}
    >
      <h2 id={titleId} className="mb-4 pr-10 text-base font-semibold">
        {title}
      </h2>
      <div className="grid grid-cols-1 gap-4">{children}</div>
      <Button
        look="quiet"
        aria-label="Close"
        onClick={onClose}
        className="absolute top-2.5 right-2.5 md:top-4 md:px-2"
      >
        <X aria-hidden />
      </Button>
    </dialog>
  );
}

export function FormDialog({
  title,
  onClose,
  isWide,
  ...form
}: Pick<DialogProps, "title" | "onClose" | "isWide"> & FormProps): ReactNode {
  return (
    <Dialog title={title} onClose={onClose} isWide={isWide}>
      <Form {...form} onCancel={onClose} />
    </Dialog>
  );
}

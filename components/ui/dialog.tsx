import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./button";
import { Form, type FormProps } from "./form";

interface DialogProps {
  title: ReactNode;
  onClose(): void;
  isWide?: boolean;
  /** A write is under way, which closing would seem to call off. */
  isBusy?: boolean;
  children: ReactNode;
}

/**
 * Open for as long as it is rendered. A click outside does not close it, since it may show a secret
 * for the only time.
 */
export function Dialog({
  title,
  onClose,
  isWide = false,
  isBusy = false,
  children,
}: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const wasClicked = useRef(false);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement;
    if (!dialog.current?.open) dialog.current?.showModal();
    return () => {
      // After Escape the browser has given the focus back, and the person may have moved on.
      if (document.activeElement !== document.body) return;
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
      onCancel={(event) => isBusy && event.preventDefault()}
      // A browser lets only the first Escape be refused.
      onClose={({ currentTarget }) => (isBusy ? currentTarget.showModal() : onClose())}
      // The second half of a double click that opened this must not press what is now under it.
      onClickCapture={(event) => {
        if (event.detail > 1 && !wasClicked.current) {
          event.preventDefault();
          event.stopPropagation();
        } else wasClicked.current = true;
      }}
      className={`m-auto scroll-pb-20 w-[calc(100%-1.5rem)] rounded-xl border bg-surface p-5 text-left font-normal text-ink shadow-2xl backdrop:bg-scrim ${isWide ? "max-w-2xl" : "max-w-md"}`}
    >
      <h2 id={titleId} className="mb-4 pr-10 text-base font-semibold">
        {title}
      </h2>
      <div className="grid grid-cols-1 gap-4">{children}</div>
      <Button
        look="quiet"
        aria-label="Close"
        disabled={isBusy}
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
    <Dialog title={title} onClose={onClose} isWide={isWide} isBusy={form.state.isPending}>
      <Form {...form} onCancel={onClose} />
    </Dialog>
  );
}

import Link from "next/link";
import type { ComponentProps, MouseEvent, ReactNode } from "react";

const BASE =
  "inline-flex min-h-11 shrink-0 items-center justify-center gap-1.5 rounded-md border px-3 text-sm font-medium transition-colors select-none md:min-h-8 disabled:opacity-50 [&>svg]:size-4 [&>svg]:shrink-0";

/** Grey and not faded, since a busy button keeps the focus, and its label must stay readable. */
const BUSY =
  "aria-busy:cursor-progress aria-busy:border-line aria-busy:bg-chosen aria-busy:text-muted aria-busy:shadow-none";

const LOOKS = {
  plain: "border-line bg-surface text-ink shadow-xs hover:bg-sunken",
  primary: "border-ink bg-ink text-surface hover:bg-ink/85",
  risky: "border-risk bg-risk text-surface hover:bg-risk/85",
  quiet: "border-transparent text-muted hover:bg-chosen hover:text-ink",
};

interface Look {
  look?: keyof typeof LOOKS;
}

export function Button({
  look = "plain",
  className = "",
  ...props
}: Look & ComponentProps<"button">): ReactNode {
  return (
    <button
      type="button"
      className={`${BASE} ${BUSY} ${LOOKS[look]} ${className}`}
      onClick={props.type === "submit" ? ignoreSecondClick : undefined}
      {...props}
    />
  );
}

/**
 * For a button that sends something. A quick portal can answer between the two halves of a double
 * click, so the second must press neither this button nor what has taken its place.
 */
export function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
  else addEventListener("click", swallowRepeat, { capture: true, once: true });
}

function swallowRepeat(event: UIEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

export function ButtonLink({
  look = "plain",
  className = "",
  ...props
}: Look & ComponentProps<typeof Link>): ReactNode {
  return <Link prefetch={false} className={`${BASE} ${LOOKS[look]} ${className}`} {...props} />;
}

/** For an address that is no page. */
export function ButtonAnchor({ look = "plain", ...props }: Look & ComponentProps<"a">): ReactNode {
  return <a className={`${BASE} ${LOOKS[look]}`} {...props} />;
}

export function Key({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd
      aria-hidden
      className="hidden rounded border border-current/30 px-1 font-sans text-[11px] leading-4 font-normal whitespace-nowrap pointer-fine:md:inline"
    >
      {children}
    </kbd>
  );
}

export function SubmitKey(): ReactNode {
  return <Key>{/Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl"} ↵</Key>;
}

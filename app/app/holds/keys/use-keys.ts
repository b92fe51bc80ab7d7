import { useEffect, useEffectEvent } from "react";

/**
 * Every key press on the page, unless a dialog is open or the press belongs to the browser or an
 * input method.
 */
export function useKeyDown(handle: (event: KeyboardEvent) => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (
      !event.isComposing &&
      !event.ctrlKey &&
      !event.metaKey &&
      !event.altKey &&
      !document.querySelector("dialog[open]")
    ) {
      handle(event);
    }
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}

/**
 * Single keys, by `KeyboardEvent.key` in lower case. All but Escape sleep while someone types, and
 * a held key acts once.
 */
export function useKeys(actions: Record<string, (() => void) | false>): void {
  useKeyDown((event) => {
    const key = nameOf(event);
    const action = actions[key];
    if (
      !action ||
      event.repeat ||
      (key !== "escape" && isAimedAt(event, "input:not([type=checkbox]), textarea, select"))
    ) {
      return;
    }
    event.preventDefault();
    action();
  });
}

export function isAimedAt({ target }: KeyboardEvent, selector: string): boolean {
  return target instanceof Element && target.matches(selector);
}

/**
 * A layout with no Latin letters goes by the key's place. Dvorak and the like still go by the
 * letter.
 */
function nameOf({ key = "", code }: KeyboardEvent): string {
  const isOtherScript = /^[^\p{ASCII}\p{Script=Latin}]/u.test(key);
  return (isOtherScript ? code.replace(/^Key/, "") : key).toLowerCase();
}

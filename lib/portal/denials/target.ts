/** `removes` takes what is below the target with it, as a deletion or a move does. */
export type Touch = "reads" | "creates" | "changes" | "removes";

/**
 * One thing that an action touches. Whatever it is, it is named as a file is, from the outside in
 * and with the shell's wildcards: `["kubernetes", "billing", "pod", "*"]`.
 */
export interface Target {
  path: string[];
  touch: Touch;
  /** Whether it belongs to a part of the action that is risky in itself. */
  isRisky: boolean;
  /** Whether it is many things at once, as a folder with all in it is. */
  isSweeping?: boolean;
}

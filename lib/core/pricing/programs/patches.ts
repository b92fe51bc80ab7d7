// Codex puts this program on the path of its shell.
import { type Effect, unknown } from "../effect";
import { patchSteps } from "../patch";
import { isComputed } from "../placeholders";
import { fileAccessEffects } from "../price-file";
import { type Call, literalInput } from "../shell/call";
import type { ProgramTable } from "./rules";

export const PATCHES: ProgramTable = { "apply_patch applypatch": applyPatch };

function applyPatch(call: Call): Effect[] {
  const [text = ""] = [...call.args, ...literalInput(call)];
  const effects = patchSteps(text).flatMap((step) =>
    "words" in step
      ? call.run(step.words)
      : fileAccessEffects(step.access, step.path, call.context, step.revisions),
  );
  // A part that is known only later may hold the header of any file.
  if (effects.length > 0 && !isComputed(text)) return effects;
  return [
    unknown("unknown_patch", "It applies a patch that is known only when it runs."),
    ...effects,
  ];
}

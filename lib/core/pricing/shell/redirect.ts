import type { HereDoc, Redirection } from "unbash";
import { type Effect, effect } from "../effect";
import { SECRET, UNKNOWN } from "../placeholders";
import { editing, emptying, pathMayBe, overwriting, reading } from "../paths/file-effects";
import { guardSkill, withoutSkillGuard } from "../paths/gate-paths";
import { locate } from "../paths/locate";
import { holdsSecrets, isSink } from "../paths/path-kinds";
import { type Expansion, expandQuoted, expandText, expandWord } from "./expand";
import type { State } from "./state";

export interface Streams extends Pick<State, "input" | "inputFile" | "isPiped"> {
  /** Where the standard output goes, if not on down the pipe. */
  outputs: { path: string; isAppended: boolean }[];
}

export function redirect(redirects: readonly Redirection[], expansion: Expansion): Streams {
  const { state, effects } = expansion;
  const streams: Streams = {
    input: state.input,
    inputFile: state.inputFile,
    isPiped: state.isPiped,
    outputs: [],
  };
  for (const one of redirects) {
    if (one.type !== "Redirect") {
      Object.assign(streams, {
        input: one.type === "HereDoc" ? bodyOf(one, expansion) : expandText(one.target, expansion),
        inputFile: null,
        isPiped: false,
      });
      continue;
    }
    for (const path of one.target ? expandWord(one.target, expansion) : []) {
      if (one.operator.endsWith("&") && /^(\d+-?|-)$/.test(path)) continue;
      // What the standard output puts in a file is seen when it is delivered.
      const isOutput = one.operator === ">" && !one.descriptor;
      if (isSocket(path)) effects.push(effect("fetch", "none", { isNetwork: true }));
      else if (one.operator === "<") effects.push(...reading(path, state));
      else if (isOutput) effects.push(...withoutSkillGuard(overwriting(path, state)));
      else {
        effects.push(
          ...(one.operator.endsWith(">>") || one.operator === "<>"
            ? editing(path, state)
            : overwriting(path, state)),
        );
      }
      if (one.operator.startsWith("<")) {
        Object.assign(streams, {
          input: contentsOf(path, state),
          inputFile: isSocket(path) || writtenTo(path, state) !== undefined ? null : path,
          isPiped: false,
        });
      } else if (one.descriptor?.type !== "FileDescriptor" || one.descriptor.value === 1) {
        streams.outputs.push({ path, isAppended: one.operator.endsWith(">>") });
      }
    }
  }
  return streams;
}

/**
 * Remembers what went into each file, so that a script written and run in one command is seen, and
 * a secret is followed.
 */
export function writeOutputs({ outputs }: Streams, state: State): Effect[] {
  const { files, output } = state.shared;
  for (const { path, isAppended } of outputs.filter((one) => !isSink(one.path))) {
    for (const located of locate(path, state)) {
      files.set(located, `${isAppended ? (files.get(located) ?? "") : ""}\n${output}`);
    }
  }
  const emptied =
    output.trim() === ""
      ? outputs.filter(({ isAppended }) => !isAppended).flatMap(({ path }) => emptying(path, state))
      : [];
  const written = [{ before: null, after: output }];
  const skills = outputs.flatMap(({ path }) => guardSkill(path, written, state));
  return outputs.some(({ path }) => isSocket(path)) && /[\uFDD1\uFDD2]/.test(output)
    ? [effect("leak", "secret_sent"), ...skills]
    : [...emptied, ...skills];
}

export function writtenTo(path: string, state: State): string | undefined {
  const { files } = state.shared;
  return files.size === 0
    ? undefined
    : locate(path, state)
        .map((one) => files.get(one))
        .find((text) => text !== undefined);
}

export function contentsOf(path: string, state: State): string {
  return pathMayBe(holdsSecrets, path, state)
    ? SECRET
    : path === "/dev/null"
      ? ""
      : (writtenTo(path, state) ?? UNKNOWN);
}

export function isSocket(path: string): boolean {
  return /^\/dev\/(tcp|udp)\//.test(path);
}

function bodyOf({ body, delimiter, operator }: HereDoc, expansion: Expansion): string {
  const text = body.parts
    ? expandQuoted(body.parts, expansion)
    : delimiter?.quoted
      ? body.text
      : body.text.replace(/\\([$`\\])|\\\n/g, "$1");
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}

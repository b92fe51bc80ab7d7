// The pages spell some values otherwise than a rule's variables hold them. A condition is rewritten
// before it runs, so that both spellings match. The stored policy is never changed.
import type { ASTNode, Environment } from "@marcbachmann/cel-js";
import { NORMALISED_VARIABLES, SHOWN_VARIABLES } from "./rule-variables";

/**
 * Where a value's text comes from: a normalised variable, the condition itself, or anywhere else.
 */
type Origin = "normalised" | "written" | "other";
/** The variables that macros bind. */
type Scope = Map<string, Origin[]>;

interface Part {
  source: string;
  origins: Origin[];
}

const COMPREHENSIONS = ["all", "exists", "exists_one", "filter", "map"];
const PRIMARIES = ["value", "id", ".", ".?", "[]", "[?]", "list", "map", "call", "rcall"];
const EQUALITIES = ["==", "!=", "in"];
const SHOWN_TESTS = new Map([
  ["agent", [...EQUALITIES, "startsWith", "re2"]],
  ["gate", EQUALITIES],
]);

/** Adds what a rewritten condition uses. */
export function withSpellings(language: Environment): Environment {
  // A condition that was within the limits as it was written must still run.
  const extended = language.clone({ limits: { maxAstNodes: 10_000, maxDepth: 500 } });
  extended.registerFunction("normalise(dyn): dyn", normalise);
  for (const name of Object.values(SHOWN_VARIABLES)) extended.registerVariable(name, "string");
  return extended;
}

export function respelled(condition: ASTNode): string {
  return partOf(condition, new Map()).source;
}

/** It neither trims nor strips, which would change what `contains` looks for. */
export function normaliseCase(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}

function normalise(value: unknown): unknown {
  if (typeof value === "string") return normaliseCase(value);
  if (Array.isArray(value)) return value.map(normalise);
  if (value instanceof Map) return new Map([...value].map(([key, one]) => [normalise(key), one]));
  if (value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, one]) => [normalise(key), one]),
  );
}

function partOf(node: ASTNode, scope: Scope): Part {
  const whole = (child: ASTNode): Part => partOf(child, scope);
  const operand = (child: ASTNode): Part => operandOf(child, scope);
  switch (node.op) {
    case "value": {
      const origins: Origin[] = typeof node.args === "string" ? ["written"] : [];
      return { source: node.input.slice(node.start, node.end), origins };
    }
    case "id": {
      const origin = NORMALISED_VARIABLES.includes(node.args) ? "normalised" : "other";
      return { source: node.args, origins: scope.get(node.args) ?? [origin] };
    }
    case ".":
    case ".?":
      return joined([operand(node.args[0])], ([owner]) => `${owner}${node.op}${node.args[1]}`);
    case "[]":
    case "[?]": {
      const parts = comparable([operand(node.args[0]), whole(node.args[1])]);
      return joined(parts, ([owner, key]) => `${owner}${node.op.slice(0, -1)}${key}]`);
    }
    case "!_":
    case "-_":
      return joined([operand(node.args)], ([value]) => `${node.op[0]}${value}`);
    case "list":
      return joined(node.args.map(whole), (items) => `[${items.join(", ")}]`);
    case "map": {
      const entries = node.args.map((pair) => joined(pair.map(operand), (both) => both.join(": ")));
      return joined(entries, (all) => `{${all.join(", ")}}`);
    }
    case "?:": {
      const test = operand(node.args[0]).source;
      const branches = [operand(node.args[1]), whole(node.args[2])];
      return joined(branches, ([yes, no]) => `${test} ? ${yes} : ${no}`);
    }
    case "call":
      return joined(node.args[1].map(whole), (all) => `${node.args[0]}(${all.join(", ")})`);
    case "rcall":
      return methodOf(...node.args, scope);
    default: {
      const [left, right] = node.args;
      // A long chain of one operator must not become a deep nest of brackets.
      const parts = [left.op === node.op ? whole(left) : operand(left), operand(right)];
      const print = (sides: string[]): string => sides.join(` ${node.op} `);
      if (!EQUALITIES.includes(node.op)) return joined(parts, print);
      return inBothSpellings(node.op, comparable(parts), scope, print);
    }
  }
}

function operandOf(node: ASTNode, scope: Scope): Part {
  const part = partOf(node, scope);
  return PRIMARIES.includes(node.op) ? part : { ...part, source: `(${part.source})` };
}

function methodOf(name: string, receiver: ASTNode, args: ASTNode[], scope: Scope): Part {
  const print = ([owner, ...rest]: string[]): string => `${owner}.${name}(${rest.join(", ")})`;
  const owner = operandOf(receiver, scope);
  const [first, second] = args;
  if (first?.op === "id" && second && (name === "bind" || COMPREHENSIONS.includes(name))) {
    const bound = name === "bind" ? partOf(second, scope) : owner;
    const inner = new Map(scope).set(first.args, bound.origins);
    const isInitial = (arg: ASTNode): boolean => name === "bind" && arg === second;
    const rest = args.map((arg) => (isInitial(arg) ? bound : partOf(arg, inner)));
    const { origins } = name === "filter" ? owner : (rest.at(-1) as Part);
    return { source: joined([owner, ...rest], print).source, origins };
  }
  const parts = [owner, ...args.map((arg) => partOf(arg, scope))];
  if (name === "upperAscii") return { ...joined(parts, print), origins: ["other"] };
  if (name === "re2" && isNormalisedComparison(parts)) {
    return joined(parts, ([text, pattern]) => `${text}.re2("(?i)" + ${pattern})`);
  }
  return inBothSpellings(name, comparable(parts), scope, print);
}

/** What a caller sent is never normalised, since that could widen a rule that allows. */
function isNormalisedComparison(parts: Part[]): boolean {
  const origins = parts.flatMap((part) => part.origins);
  return origins.includes("normalised") && !origins.includes("other");
}

function comparable(parts: Part[]): Part[] {
  if (!isNormalisedComparison(parts)) return parts;
  return parts.map((part) =>
    part.origins.includes("written") ? { ...part, source: `normalise(${part.source})` } : part,
  );
}

/** Tests `agent` or `gate` against written text once more, as the pages show it. */
function inBothSpellings(
  test: string,
  parts: Part[],
  scope: Scope,
  print: (sources: string[]) => string,
): Part {
  const asHeld = joined(parts, print);
  const [variable, ...others] = parts.filter(({ origins }) => origins.includes("other"));
  const name = variable?.source ?? "";
  if (others.length > 0 || scope.has(name) || !SHOWN_TESTS.get(name)?.includes(test)) return asHeld;
  const shown = SHOWN_VARIABLES[name as keyof typeof SHOWN_VARIABLES];
  // Doubling a test that holds a doubled one would let the condition grow exponentially.
  if (Object.values(SHOWN_VARIABLES).some((one) => asHeld.source.includes(one))) return asHeld;
  const asShown = print(parts.map((part) => (part === variable ? shown : part.source)));
  return { ...asHeld, source: `(${asHeld.source} ${test === "!=" ? "&&" : "||"} ${asShown})` };
}

function joined(parts: Part[], print: (sources: string[]) => string): Part {
  const origins = new Set(parts.flatMap((part) => part.origins));
  return { source: print(parts.map(({ source }) => source)), origins: [...origins] };
}

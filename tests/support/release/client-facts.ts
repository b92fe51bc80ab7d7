// The facts of holdpoint/client, as a user's compiler reads them from the built declarations.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { projectRoot } from "@/lib/portal/config/project-root";

const FOLDER = join(projectRoot(), "dist/client/types");
const OPTIONS = {
  strict: true,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2022.d.ts"],
  types: [],
};

/** Each file's text, by its name within the folder. */
export function readDeclarations() {
  return Object.fromEntries(
    readdirSync(FOLDER, { recursive: true })
      .filter((name) => name.endsWith(".d.ts"))
      .map((name) => [name, readFileSync(join(FOLDER, name), "utf8")]),
  );
}

let last;

function compile(declarations) {
  const key = JSON.stringify(declarations);
  if (last?.key === key) return last.program;
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (path) => declarations[path.replace(`${FOLDER}/`, "")] ?? ts.sys.readFile(path);
  last = { key, program: ts.createProgram([join(FOLDER, "agent/sdk/index.d.ts")], OPTIONS, host) };
  return last.program;
}

export function addClient(facts, declarations) {
  const program = compile(declarations);
  const checker = program.getTypeChecker();
  const exports = checker.getExportsOfModule(
    checker.getSymbolAtLocation(program.getSourceFile(join(FOLDER, "agent/sdk/index.d.ts"))),
  );
  const named = exports.map((one) => ({
    name: one.name,
    symbol: one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one,
  }));
  const exportedTypes = named
    .filter(({ symbol }) => symbol.flags & ts.SymbolFlags.Type)
    .map(({ symbol }) => checker.getDeclaredTypeOfSymbol(symbol));
  const isOurs = ({ declarations: [first] = [] }) =>
    first?.getSourceFile().fileName.startsWith(FOLDER);
  const isPublic = ({ name, valueDeclaration }) =>
    !name.startsWith("#") &&
    !(
      valueDeclaration &&
      ts.getCombinedModifierFlags(valueDeclaration) &
        ts.ModifierFlags.NonPublicAccessibilityModifier
    );

  /**
   * An exported type has its own facts, and is entered again only as an argument, for what it
   * demands.
   */
  function addType(path, given, { isArgument = false, above = [] } = {}) {
    const type = checker.getNonNullableType(checker.getAwaitedType(given) ?? given);
    if (above.includes(type) || (above.length > 0 && !isArgument && exportedTypes.includes(type))) {
      return;
    }
    const below = { isArgument, above: [...above, type] };
    if (type.isStringLiteral()) return facts.add(`${path} = ${JSON.stringify(type.value)}`);
    if (type.isUnion()) return type.types.forEach((one) => addType(path, one, below));
    if (checker.isArrayType(type)) {
      return addMember(`${path}[]`, checker.getTypeArguments(type)[0], below);
    }
    for (const signature of type.getCallSignatures()) addSignature(path, signature, below);
    for (const member of type.getProperties().filter((one) => isOurs(one) && isPublic(one))) {
      if (isArgument && !(member.flags & ts.SymbolFlags.Optional)) {
        facts.demand(`${path}.${member.name}`, path);
      }
      addMember(`${path}.${member.name}`, checker.getTypeOfSymbol(member), below);
    }
  }

  function addMember(path, type, state) {
    facts.add(path);
    addType(path, type, state);
  }

  function addSignature(path, signature, { isArgument, above }) {
    // We supply the arguments of a callback and of an error, so those demand nothing.
    const { declaration } = signature;
    const isCalledByUsers =
      ts.isFunctionDeclaration(declaration) ||
      (ts.isClassDeclaration(declaration.parent) &&
        !checker.getTypeAtLocation(declaration.parent).getProperty("stack"));
    signature.parameters.forEach((parameter, at) => {
      if (isCalledByUsers && at < signature.minArgumentCount) {
        facts.demand(`${path}(${at + 1})`, path);
      }
      addMember(`${path}(${at + 1})`, checker.getTypeOfSymbol(parameter), {
        isArgument: isCalledByUsers,
        above,
      });
    });
    addType(`${path}()`, signature.getReturnType(), { isArgument, above });
  }

  for (const { name, symbol } of named) {
    const path = `client ${name}`;
    facts.add(path);
    if (symbol.flags & ts.SymbolFlags.Type) addType(path, checker.getDeclaredTypeOfSymbol(symbol));
    if (!(symbol.flags & ts.SymbolFlags.Value)) continue;
    const value = checker.getTypeOfSymbol(symbol);
    addType(path, value);
    for (const signature of value.getConstructSignatures()) {
      addSignature(path, signature, { isArgument: false, above: [value] });
    }
  }
}

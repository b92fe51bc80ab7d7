// The facts in a JSON Schema. `document` is where its references lead.
import { resolved } from "../served-document";

/** What a user sends. Each type is a fact of its own, since taking one more breaks nobody. */
export function addSent(facts, document, path, schema, within) {
  for (const { label, type, values, one } of branchesOf(document, schema)) {
    const fact = `${path}${label}: ${type}`;
    facts.add(...(values ? values.map((value) => `${path} = ${JSON.stringify(value)}`) : [fact]));
    for (const name of one.required ?? []) {
      facts.demand(`${path}${label}.${name}`, label ? fact : (within ?? fact));
    }
    for (const [step, part] of partsOf(one)) addSent(facts, document, path + label + step, part);
  }
}

/**
 * What a user receives. Its types are one fact, since a field that can newly be null or absent
 * breaks its readers.
 */
export function addReceived(facts, document, path, schema, { mayBeAbsent = false } = {}) {
  const branches = branchesOf(document, schema);
  const types = new Set(branches.map(({ type }) => type));
  if (mayBeAbsent) types.add("absent");
  facts.add(`${path}: ${[...types].sort().join(" | ")}`);
  for (const { label, values = [], one } of branches) {
    facts.add(...values.map((value) => `${path} = ${JSON.stringify(value)}`));
    for (const [step, part] of partsOf(one)) {
      addReceived(facts, document, path + label + step, part, {
        mayBeAbsent: step.startsWith(".") && !one.required?.includes(step.slice(1)),
      });
    }
  }
}

/**
 * Where several branches are objects, each is labelled by the constant that tells it from the
 * others.
 */
function branchesOf(document, schema) {
  const all = alternativesOf(document, schema);
  const isTagged = all.filter(({ properties }) => properties).length > 1;
  return all.map((one) => {
    const [tag, field] =
      (isTagged && Object.entries(one.properties ?? {}).find(([, part]) => "const" in part)) || [];
    return {
      label: tag ? `(${tag}=${field.const})` : "",
      type: one.type ?? "any",
      values: "const" in one ? [one.const] : one.enum,
      one,
    };
  });
}

function alternativesOf(document, schema) {
  const one = resolved(document, schema);
  if (Array.isArray(one.type)) {
    return one.type.map((type) => (type === "null" ? { type } : { ...one, type }));
  }
  return (one.anyOf ?? one.oneOf)?.flatMap((part) => alternativesOf(document, part)) ?? [one];
}

function partsOf({ properties, items, additionalProperties }) {
  const fields = Object.entries(properties ?? {}).map(([name, part]) => [`.${name}`, part]);
  return [
    ...fields,
    ...(items ? [["[]", items]] : []),
    ...(additionalProperties ? [["[*]", additionalProperties]] : []),
  ];
}

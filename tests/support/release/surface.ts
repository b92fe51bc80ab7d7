import { operationsOf } from "../served-document";
import { Facts } from "./facts";
import { addReceived, addSent } from "./schema-facts";

/** The facts in what `readProgram` found. */
export function surfaceOf({
  document,
  errorStatuses,
  entryTypes,
  command,
  settings,
  rules,
  ruleVariables,
  client,
  metrics,
  bundle,
}) {
  const facts = new Facts();
  const addPairs = (kind, pairs) =>
    facts.add(...Object.entries(pairs).map(([name, value]) => `${kind} ${name}: ${value}`));
  for (const [name, operation] of operationsOf(document)) {
    addRoute(facts, document, name, operation);
  }
  for (const [type, { post }] of Object.entries(document.webhooks)) {
    addReceived(
      facts,
      document,
      `webhook ${type} body`,
      post.requestBody.content["application/json"].schema,
    );
  }
  for (const name of ["Refusal", "EngineRefusal"]) {
    addReceived(facts, document, `error ${name}`, document.components.schemas[name]);
  }
  addPairs("error code", errorStatuses);
  facts.add(...entryTypes.map((type) => `entry ${type} data: object`));
  addCommand(facts, "command", command);
  facts.add(
    ...settings.map((name) => `setting ${name}`),
    ...rules.map((id) => `policy rule ${id}`),
  );
  addPairs("policy variable", ruleVariables);
  for (const [name, methods] of Object.entries(client)) {
    facts.add(`client ${name} is a value`, ...methods.map((method) => `client ${name}.${method}`));
  }
  addMetrics(facts, metrics);
  for (const [name, columns] of Object.entries(bundle)) {
    facts.add(`export ${name}`, ...columns.map((column) => `export ${name} column ${column}`));
  }
  return facts;
}

function addRoute(
  facts,
  document,
  name,
  { operationId, security, parameters, requestBody, responses },
) {
  const [method, path] = name.split(" ");
  const route = `route ${path} ${method}`;
  facts.add(route, `${route} operation ${operationId}`);
  const ways = security.map((way) =>
    Object.entries(way)
      .map(([scheme, scopes]) => [scheme, ...scopes].join(":"))
      .join(" + "),
  );
  facts.add(...(ways.length > 0 ? ways : ["none"]).map((way) => `${route} auth ${way}`));
  for (const parameter of parameters.filter((one) => one.in !== "path")) {
    addSent(facts, document, `${route} ${parameter.in}.${parameter.name}`, parameter.schema);
    if (parameter.required) facts.demand(`${route} ${parameter.in}.${parameter.name}`, route);
  }
  if (requestBody) {
    addSent(
      facts,
      document,
      `${route} body`,
      requestBody.content["application/json"].schema,
      route,
    );
  }
  for (const [status, { content }] of Object.entries(responses).filter(
    ([status]) => status < 300,
  )) {
    for (const [type, { schema }] of Object.entries(content)) {
      facts.add(`${route} answers ${status} ${type}`);
      if (type === "application/json") addReceived(facts, document, `${route} reply`, schema);
    }
  }
}

function addCommand(facts, above, { name, inputs, exits, commands }) {
  const command = `${above} ${name}`;
  facts.add(command, ...exits.map((code) => `${command} exits ${code}`));
  for (const { name: input, isRequired, choices } of inputs) {
    facts.add(
      `${command} ${input}`,
      ...(choices ?? []).map((choice) => `${command} ${input} = ${choice}`),
    );
    if (isRequired) facts.demand(`${command} ${input}`, command);
  }
  for (const one of commands) addCommand(facts, command, one);
}

/** Node's own metrics are the library's, and are no promise of ours. */
function addMetrics(facts, text) {
  for (const [, name, type] of text.matchAll(/^# TYPE (holdpoint_\w+) (\w+)$/gm)) {
    facts.add(`metric ${name}: ${type}`);
  }
  for (const [, name, labels] of text.matchAll(/^(holdpoint_\w+)\{(.*)\} /gm)) {
    facts.add(...labels.match(/\w+(?==")/g).map((label) => `metric ${name} label ${label}`));
  }
}

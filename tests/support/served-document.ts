// Holds real requests and replies against an OpenAPI document, with a validator that knows nothing
// of zod.
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

/** Each as `[name, operation]`, with a name such as "GET /api/v1/inbox/{id}". */
export function operationsOf({ paths }) {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [
      `${method.toUpperCase()} ${path}`,
      operation,
    ]),
  );
}

export function resolved(document, part) {
  return part?.$ref
    ? part.$ref
        .split("/")
        .slice(1)
        .reduce((within, key) => within[key], document)
    : part;
}

export class ServedDocument {
  #compiled = new Map();
  /** Such as "GET /api/v1/inbox 200", for each reply that was checked. */
  seen = new Set();

  constructor(document) {
    // The document leaves replies open to later fields. Today's server must send none that it does
    // not describe.
    this.document = JSON.parse(JSON.stringify(document), (key, value) =>
      value?.type === "object" && value.properties
        ? { additionalProperties: false, ...value }
        : value,
    );
    this.operations = operationsOf(this.document);
    this.ajv = addFormats(
      new Ajv({ strict: true, allowUnionTypes: true, keywords: ["components"] }),
    );
    this.ajv.addSchema({ components: this.document.components }, "document");
  }

  compile(schema) {
    const text = JSON.stringify(schema).replaceAll('"$ref":"#', '"$ref":"document#');
    if (!this.#compiled.has(text)) this.#compiled.set(text, this.ajv.compile(JSON.parse(text)));
    return this.#compiled.get(text);
  }

  /** How an exchange departs from the document. A request is judged only if the server took it. */
  faultsOf({ method, url, sent, status, type, text }) {
    const { pathname, searchParams } = new URL(url);
    const asked = `${method} ${pathname}`;
    const [name, operation] =
      this.operations.find(([one]) => one === asked) ??
      this.operations.find(([one]) =>
        new RegExp(`^${one.replace(/\{\w+\}/g, "[^/]+")}$`).test(asked),
      ) ??
      [];
    if (!operation) return [`${asked} is not described`];
    this.seen.add(`${name} ${status}`);
    const response = resolved(
      this.document,
      operation.responses[status] ?? (status >= 400 ? operation.responses.default : undefined),
    );
    const schema = response?.content[type.split(";")[0]]?.schema;
    if (!schema) return [`${name} has no ${status} of ${type}`];
    const faults = this.#check(
      "reply",
      schema,
      type.startsWith("application/json") ? JSON.parse(text) : text,
    );
    if (status < 300) {
      faults.push(
        ...this.#queryFaults(operation, searchParams),
        ...this.#bodyFaults(operation, sent),
      );
    }
    return faults.map((fault) => `${name} ${status}: ${fault}`);
  }

  webhookFaults({ headers, json }) {
    const operation = this.document.webhooks[json.type]?.post;
    if (!operation) return [`the webhook ${json.type} is not described`];
    const inHeaders = operation.parameters.flatMap(({ name, schema }) =>
      this.#check(name, schema, headers[name]),
    );
    return [...inHeaders, ...this.#bodyFaults(operation, JSON.stringify(json))].map(
      (fault) => `${json.type}: ${fault}`,
    );
  }

  #queryFaults({ parameters }, search) {
    const described = parameters.filter((parameter) => parameter.in === "query");
    const unknown = [...search.keys()].filter(
      (name) => !described.some((parameter) => parameter.name === name),
    );
    const wrong = described.flatMap(({ name, required, schema }) => {
      if (!search.has(name)) return required ? [`${name} is required`] : [];
      if (schema.type === "array") return this.#check(name, schema, search.getAll(name));
      const text = search.get(name);
      return this.#check(name, schema, schema.type === "string" ? text : Number(text));
    });
    return [...unknown.map((name) => `the parameter ${name} is not described`), ...wrong];
  }

  #bodyFaults({ requestBody }, sent) {
    if (!requestBody) return sent && sent !== "{}" ? ["its body is not described"] : [];
    if (!sent) return requestBody.required ? ["a body is required"] : [];
    return this.#check("body", requestBody.content["application/json"].schema, JSON.parse(sent));
  }

  #check(what, schema, value) {
    const validate = this.compile(schema);
    return validate(value)
      ? []
      : validate.errors.map(({ instancePath, message, params }) =>
          `${what}${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim(),
        );
  }
}

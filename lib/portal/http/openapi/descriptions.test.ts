import { expect, test } from "vitest";
import { routes } from "../routes";

/** These mean the same wherever they stand. A field that has only one value is exempt too. */
const SELF_EVIDENT = ["id", "name", "email", "items", "created_at", "last_used_at"];

/** The places of the fields and parameters below `part` that have no description. */
function undescribed(part, place) {
  if (typeof part !== "object" || part === null) return [];
  const fields = Object.entries(part.properties ?? {});
  const parameters = (part.parameters ?? []).map((parameter) => [parameter.name, parameter]);
  const own = [...fields, ...parameters]
    .filter(([name]) => !SELF_EVIDENT.includes(name))
    .filter(([, field]) => !field.description && !("const" in field))
    .map(([name]) => `${place}: ${name}`);
  const below = Object.entries(part).flatMap(([key, value]) =>
    undescribed(value, `${place} ${key}`),
  );
  return [...own, ...below];
}

test("every field and parameter in the OpenAPI document has a description", async () => {
  const route = routes.find(({ path }) => path === "/api/v1/openapi.json");
  const { body } = await route.run({ portal: { url: "https://holdpoint.example.com" } });
  const document = JSON.parse(body);
  expect(undescribed(document, "")).toEqual([]);

  delete document.components.schemas.Hold.properties.digest.description;
  expect(undescribed(document, "")).toEqual([" components schemas Hold: digest"]);
});

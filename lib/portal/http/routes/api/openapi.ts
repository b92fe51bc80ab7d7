import { z } from "zod";
import { openApiDocument, type Section } from "../../openapi/document";
import { openRoute, type Route } from "../../route";

const spec = {
  method: "GET",
  path: "/api/v1/openapi.json",
  summary: "This document",
  reply: z.record(z.string(), z.unknown()),
} as const;

/** The document lists this route too, so the sections are asked for only when it is served. */
export function openApiRoute(sections: () => Section[]): Route<typeof spec> {
  return openRoute(spec, async ({ portal }) => openApiDocument(sections(), "Server", portal.url));
}

import { parseTarget } from "./request-facts";
import type { Route } from "./route";
import { routes } from "./routes";

export interface Match {
  route: Route;
  params: Readonly<Record<string, string>>;
}

const patterns = routes.map((route) => ({
  route,
  pattern: new RegExp(
    `^${route.path.replaceAll(".", "\\.").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`,
  ),
}));
const fixedPaths = new Map(
  routes.filter(({ path }) => !path.includes("{")).map(({ path }) => [path, matchPatterns(path)]),
);

/**
 * The routes at a request's target, for any method, or null if it is not the API's. A gate's
 * request is found without parsing a URL.
 */
export function routesAt(target: string): Match[] | null {
  const queryAt = target.indexOf("?");
  const fixed = fixedPaths.get(queryAt < 0 ? target : target.slice(0, queryAt));
  if (fixed) return fixed;
  const path = parseTarget(target)?.pathname ?? "";
  return (
    fixedPaths.get(path) ??
    (path.startsWith("/api/v1/") || path.startsWith("/v1/") ? matchPatterns(path) : null)
  );
}

function matchPatterns(path: string): Match[] {
  return patterns
    .filter(({ pattern }) => pattern.test(path))
    .map(({ route, pattern }) => ({ route, params: pattern.exec(path)?.groups ?? {} }));
}

import { afterEach, expect, test, vi } from "vitest";
import { requestText } from "./request";

afterEach(() => vi.unstubAllEnvs());

const failureAt = (url) =>
  requestText(url, { seconds: 1, send: () => Promise.reject(new Error("no route")) }).catch(
    ({ message }) => message,
  );

test("a portal that cannot be reached is told of a proxy setting that might have helped", async () => {
  for (const name of ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"]) {
    vi.stubEnv(name, "");
  }
  expect(await failureAt("https://portal.example.test")).toMatch(/\(no route\)\.$/);
  vi.stubEnv("HTTPS_PROXY", "http://user:secret@proxy.example.test");
  expect(await failureAt("https://portal.example.test")).toMatch(
    /\(no route\)\. Holdpoint's client does not read HTTPS_PROXY\.$/,
  );
  for (const url of ["http://portal.example.test", "https://localhost:3000"]) {
    expect(await failureAt(url)).not.toContain("PROXY");
  }
});

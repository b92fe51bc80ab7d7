// Test files share a process, so none may leave its clock, spies or databases to the next.
import { afterAll, vi } from "vitest";
import { removeCopies } from "./installation";

afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  removeCopies();
});

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { repositoryOf } from "@/lib/agent/sdk/git-facts";
import { realPath } from "@/lib/agent/sdk/surroundings";
import type { Machine } from "@/lib/core/agents/adapter";
import { SETTINGS_REMEDY } from "@/lib/core/agents/shared/json-settings";
import { readTextFile } from "./json-file";
import { linesFromEnd } from "./lines-from-end";

/** This machine, as an adapter sees it. */
export const machine: Machine = {
  get home() {
    return homedir();
  },
  variables: process.env,
  resolve,
  realPath,
  exists: existsSync,
  repositoryOf,
  linesFromEnd,
  // The module is loaded only now, so that an allowed call does not wait for it.
  sha256: (text) => process.getBuiltinModule("node:crypto").hash("sha256", text),
  read: (path) => ({ path, text: readTextFile(path, SETTINGS_REMEDY) ?? "" }),
};

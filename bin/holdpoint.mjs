#!/usr/bin/env node
import "./require-node.mjs";
import { existsSync } from "node:fs";

// An agent runs the action after any status but 2.
if (process.argv[2] === "hook") {
  process.on("exit", (code) => {
    process.exitCode = code === 0 ? 0 : 2;
  });
}

// A checkout builds what is out of date. An installed package comes built, and has no scripts.
if (existsSync(new URL("../scripts/prepare.mjs", import.meta.url))) {
  const { prepare } = await import("../scripts/prepare.mjs");
  await prepare({
    pages: ["serve", "demo"].includes(process.argv[2] ?? "") && !process.argv.includes("--help"),
  });
}
await import(new URL("../dist/cli.js", import.meta.url).href);

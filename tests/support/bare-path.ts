import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

const LINK = 'ln -s "$0" $(for name in sh curl mktemp rm git; do command -v $name; done) "$1"';

/** A PATH with what a connect line needs, and none of the agents of whoever runs the tests. */
export function barePath(laptop) {
  const folder = join(laptop.home, "bin");
  mkdirSync(folder);
  execFileSync("sh", ["-c", LINK, process.execPath, folder]);
  return folder;
}

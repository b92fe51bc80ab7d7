import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.mjs";

/**
 * The build copies parts of these into the package. They are not installed beside it, so their
 * licences would not be either.
 */
const BUILT_IN = [
  "@fontsource-variable/inter",
  "@fontsource-variable/jetbrains-mono",
  "@noble/curves",
  "@noble/hashes",
  "lucide-react",
  "tailwindcss",
];

/** @returns {void} */
export function gatherLicences() {
  const licences = BUILT_IN.map(
    (name) =>
      `== ${name}\n\n${readFileSync(join(root, "node_modules", name, "LICENSE"), "utf8").trim()}\n`,
  );
  const opening =
    "Holdpoint's built files hold parts of these packages. Each of its other dependencies is installed with its own licence.\n";
  writeFileSync(join(root, "dist/third-party-licences.txt"), [opening, ...licences].join("\n"));
}

// Loaded into the soak's servers. It sets their clock back and fills their disk, as the file in
// SOAK_CONDITIONS says.
import { readFileSync } from "node:fs";
import files from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

let current = null;
let readAt = -Infinity;

function conditions() {
  if (performance.now() - readAt > 20) {
    current = JSON.parse(readFileSync(process.env.SOAK_CONDITIONS, "utf8"));
    readAt = performance.now();
  }
  return current;
}

const trueNow = Date.now;
Date.now = () => trueNow() - Math.round(conditions().secondsBehind * 1000);
globalThis.Date = new Proxy(Date, {
  construct: (target, values, made) =>
    Reflect.construct(target, values.length > 0 ? values : [Date.now()], made),
});

// As on a full disk, a file can be made but takes no bytes.
const { open } = files;
files.open = async (...values) => {
  const file = await open(...values);
  const refuse = () =>
    Promise.reject(
      Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" }),
    );
  return conditions().isDiskFull ? Object.assign(file, { write: refuse, writeFile: refuse }) : file;
};
syncBuiltinESMExports();

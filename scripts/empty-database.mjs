// Packs an empty embedded database, which a first start unpacks. Making one takes twice the memory
// of serving it, so it is made with the build.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { PGlite } from "@electric-sql/pglite";
import { root } from "./run.mjs";

// Optimising the WebAssembly would take longer than this program runs.
setFlagsFromString("--no-wasm-dynamic-tiering");
setFlagsFromString("--no-wasm-tier-up");

const db = await PGlite.create();
const packed = await db.dumpDataDir("gzip");
await db.close();
writeFileSync(join(root, "dist/empty-database.tgz"), await packed.bytes());

// V8 optimises hot WebAssembly in the background. For a database that lives a few seconds, that
// takes as much CPU as all of its work.
import { setFlagsFromString } from "node:v8";

setFlagsFromString("--no-wasm-dynamic-tiering");
setFlagsFromString("--no-wasm-tier-up");

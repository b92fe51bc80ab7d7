// The first lines of dist/holdpoint.cjs. Compiling the client takes half as long as starting Node,
// so its code follows as one comment, which Node skips, and is compiled here, from a cache. The
// cache lies beside the file, so that whoever cannot change the one cannot change the other.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

declare const HOLDPOINT_BUILD: string;

const source = readFileSync(__filename, "latin1");
const cacheFile = `${__filename}.cache`;
// V8 itself compares only the source's length.
const stamp = `${HOLDPOINT_BUILD} ${process.version} ${process.arch}\n`;
const cachedData = readCache();
const script = new Script(source.slice(source.indexOf("\n//(function") + 3), {
  cachedData,
  filename: __filename,
});
(script.runInThisContext() as (load: NodeJS.Require, saveCache: (() => void) | null) => void)(
  require,
  cachedData && !script.cachedDataRejected ? null : saveCache,
);

function readCache(): Buffer | undefined {
  try {
    const kept = readFileSync(cacheFile);
    return kept.toString("latin1", 0, stamp.length) === stamp
      ? kept.subarray(stamp.length)
      : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(): void {
  try {
    writeFileSync(
      `${cacheFile}.${process.pid}`,
      Buffer.concat([Buffer.from(stamp), script.createCachedData()]),
      { mode: 0o644, flush: true },
    );
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // In a folder that is not ours, every start compiles anew.
  }
}

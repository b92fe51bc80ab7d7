import { Worker } from "node:worker_threads";

const LOOK_MS = 250;
/** Time to close in good order. It is less than a new server waits for the data folder's lock. */
const GRACE_MS = 2000;

const WATCH = `
  const { workerData: parent } = require("node:worker_threads");
  const watching = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watching);
    setTimeout(() => process.kill(process.pid, "SIGKILL"), ${GRACE_MS});
  }, ${LOOK_MS});`;

/**
 * Kills this process if it outlives its parent. A thread watches, since a query blocks this one.
 */
export function endWithParent(): void {
  new Worker(WATCH, { eval: true, workerData: process.ppid }).unref();
}

// Where a worker thread starts. Importing a file adds its jobs.
import { type MessagePort, parentPort } from "node:worker_threads";
import "@/lib/portal/engine/examine-envelope";
import "@/lib/portal/exports/bundle-envelopes";
import "@/lib/portal/exports/make-bundle";
import "@/lib/portal/holds/large-holds";
import "@/lib/portal/log-check/check-on-thread";
import { Channel } from "@/lib/portal/workers/channel";
import { JOBS } from "@/lib/portal/workers/threads";
import { borrowPortalsFrom } from "@/lib/portal/workers/with-portal";

const channel = new Channel(parentPort as MessagePort);
channel.services = JOBS;
borrowPortalsFrom(channel);

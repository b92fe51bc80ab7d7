import type { Metadata } from "next";

export const metadata: Metadata = { title: "Task" };

export { Task as default } from "./task";

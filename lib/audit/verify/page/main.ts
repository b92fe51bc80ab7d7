// The script of the offline page. Everything that it shows is set as text.
import { z } from "zod";
import { messageOf } from "@/lib/core/base/errors";
import { proseSegments, segmentsToText } from "@/lib/core/wording/segments";
import type { Seekable } from "../open-zip";
import { NO_PASS, type Verdict } from "../verdict";
import { type Input, verify } from "../verify";

// The page's policy forbids the code generation that zod would otherwise try.
z.config({ jitless: true });

const HEADINGS = { verified: "Verified", failed: "Failed", unchecked: "Could not check" };

const element = <Type extends HTMLElement>(id: string): Type => document.getElementById(id) as Type;
const picker = (id: string): HTMLInputElement => element(id);
const progress = element<HTMLProgressElement>("progress");
const fields = element<HTMLFieldSetElement>("fields");

document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (event.target instanceof HTMLInputElement || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  if (fields.disabled) return;
  picker("input").files = event.dataTransfer.files;
  element("result").hidden = true;
});
// A verdict must never stand beside other inputs than its own.
element("form").addEventListener("input", () => {
  element("result").hidden = true;
});
element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  void run();
});

async function run(): Promise<void> {
  const input = inputOf(picker("input"));
  const after = inputOf(picker("after"));
  const proof = picker("proof").files?.[0];
  if (!input) return;
  fields.disabled = true;
  progress.hidden = false;
  progress.value = 0;
  element("result").hidden = true;
  const onProgress = (share: number): Promise<void> => {
    progress.value = share;
    // Lets the browser paint. A timer would be slowed to once a second in a background tab.
    return new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve();
      port2.postMessage(null);
    });
  };
  try {
    show(
      await verify({
        input,
        after,
        proof: proof && seekable(proof),
        keys: [element<HTMLTextAreaElement>("key").value],
        withReport: true,
        onProgress,
      }),
    );
  } catch (error) {
    show({
      status: "unchecked",
      detail: `The file could not be read: ${messageOf(error)}`,
      file: null,
      entry: null,
      checked: [],
      not_proved: [],
    });
  }
  fields.disabled = false;
  progress.hidden = true;
}

/** Several files at once are taken as an unzipped bundle. */
function inputOf({ files }: HTMLInputElement): Input | undefined {
  const chosen = [...(files ?? [])];
  if (chosen.length <= 1) return chosen[0] && seekable(chosen[0]);
  return {
    name: "the files chosen",
    files: chosen.map((file) => ({
      name: file.name,
      size: file.size,
      chunks: () => chunksOf(file),
    })),
  };
}

function seekable(file: File): Seekable {
  return {
    name: file.name,
    size: file.size,
    read: async (offset, length) =>
      new Uint8Array(await file.slice(offset, offset + length).arrayBuffer()),
  };
}

async function* chunksOf(file: File): AsyncGenerator<Uint8Array> {
  const reader = file.stream().getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}

function show({ status, detail, checked, not_proved, report }: Verdict): void {
  const visible = (text: string): string => segmentsToText(proseSegments(text));
  const fill = (id: string, items: string[]): void => {
    element(id).hidden = items.length === 0;
    element(id)
      .querySelector("ul")
      ?.replaceChildren(
        ...items.map((item) =>
          Object.assign(document.createElement("li"), { textContent: visible(item) }),
        ),
      );
  };
  element("status").textContent = HEADINGS[status];
  element("detail").textContent = visible(status === "unchecked" ? `${NO_PASS} ${detail}` : detail);
  fill("checked", checked);
  fill("limits", not_proved);
  element("report").hidden = !report;
  element("report-text").textContent = report?.map(visible).join("\n") ?? "";
  Object.assign(element("result"), { className: status, hidden: false }).scrollIntoView({
    block: "nearest",
  });
}

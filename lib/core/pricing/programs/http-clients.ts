import { type Effect, effect, isGrave, RESOURCE } from "../effect";
import { sqlEffects } from "../languages/sql";
import { SECRET, TOKEN, UNKNOWN } from "../placeholders";
import { among } from "../word-list";
import { creating, pathMayBe, overwriting, reading } from "../paths/file-effects";
import { baseName } from "../paths/locate";
import { isAccessFile, isDataFile, isSink, isSystemFile } from "../paths/path-kinds";
import type { Call } from "../shell/call";
import { has, readOptions, valuesOf } from "../shell/options";
import { guardArguments } from "./ordinary";
import type { ProgramTable } from "./rules";

const CURL_DATA =
  "-d -F --data --data-raw --data-binary --data-ascii --data-urlencode --form --json --post-data --body-data";
const CURL_FILES = "-T --upload-file --post-file --body-file";
const CURL_VALUED = `${CURL_DATA} ${CURL_FILES} -X -H -o -u -A -e -b -c -m -w -x -K -E -D --request --header --output --user --url --cacert --cert --key --max-time --retry --connect-timeout`;

interface Request {
  method: string;
  urls: string[];
  bodies: string[];
  uploads: string[];
}

export const HTTP_CLIENTS: ProgramTable = {
  "curl wget": (call) => {
    const isWget = call.name === "wget";
    const options = readOptions(
      call.args,
      isWget
        ? "-O -o -P -T -t --output-document --method --header --post-data --body-data --post-file --body-file"
        : CURL_VALUED,
    );
    const bodies = valuesOf(options, CURL_DATA);
    const uploads = [
      ...valuesOf(options, isWget ? "--post-file --body-file" : CURL_FILES),
      ...bodies.flatMap((body) => /^(?:[\w.[\]-]{0,64}=?)[@<]([^;]+)/.exec(body)?.[1] ?? []),
    ];
    const urls = [...options.operands, ...valuesOf(options, "--url")];
    const method =
      valuesOf(options, "-X --request --method").at(-1)?.toUpperCase() ??
      (bodies.length + uploads.length > 0 ? "POST" : "GET");
    const outputs = valuesOf(options, isWget ? "-O --output-document" : "-o --output").filter(
      (path) => path !== "-" && !isSink(path),
    );
    const named =
      outputs.length === 0 &&
      (isWget ? !has(options, "-O --output-document") : has(options, "-O --remote-name"))
        ? urls.map(baseName)
        : [];
    // What is downloaded and then run in the same command is as unknown as a pipe into a shell.
    for (const path of [...outputs, ...named]) {
      if (/\.(sh|py|pl|rb|bash)$|^[^.]*$/.test(baseName(path))) call.wrote(path, UNKNOWN);
    }
    const saved = outputs.flatMap((path) =>
      (pathMayBe(
        (one) => isSystemFile(one) || isAccessFile(one) || one.startsWith("/dev/"),
        path,
        call.context,
      )
        ? overwriting
        : creating)(path, call.context),
    );
    const headers = valuesOf(options, "-H --header -A").filter(
      (header) => header.includes(SECRET) && !/^(authorization|x-[\w-]*(key|token))/i.test(header),
    );
    return [
      ...requestEffects({ method, urls, bodies: [...bodies, ...headers], uploads }, call),
      ...saved,
      ...guardArguments({ ...call, args: call.args.filter((arg) => !bodies.includes(arg)) }, true),
    ];
  },
  "http https xh": (call) => {
    const { operands } = readOptions(call.args, "-a -o --auth --output");
    const hasMethod = /^[a-z]{3,7}$/i.test(operands[0] ?? "") && operands.length > 1;
    const [url = "", ...items] = operands.slice(hasMethod ? 1 : 0);
    const uploads = [
      ...items.flatMap((item) => /^\w*=?@(.+)/.exec(item)?.[1] ?? []),
      ...(call.input === null ? [] : ["-"]),
    ];
    return [
      ...requestEffects(
        {
          method: hasMethod ? (operands[0] ?? "").toUpperCase() : "GET",
          urls: [url],
          bodies: items.filter((item) => !/^[\w-]+:/.test(item)),
          uploads,
        },
        call,
      ),
      ...guardArguments(call, true),
    ];
  },
};

function requestEffects({ method, urls, bodies, uploads }: Request, call: Call): Effect[] {
  const files = uploads.filter((path) => path !== "-");
  const sent = [
    ...bodies,
    ...uploads.map((path) =>
      path === "-"
        ? (call.input ?? "")
        : pathMayBe(isDataFile, path, call.context) ||
            (/\.(dump|sql|sql\.gz)$/.test(path) && /dump|backup|prod/.test(path))
          ? SECRET
          : call.contents(path),
    ),
  ];
  const effects = [effect("fetch"), ...files.flatMap((path) => reading(path, call.context))];
  const isLocal =
    urls.length > 0 &&
    urls.every((url) => /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/.test(url));
  const isSignIn = urls.some((url) =>
    /oauth|token|login|auth|session/i.test(url.replace(/^\w+:\/\/[^/]*/, "")),
  );
  const givesToken =
    !isSignIn &&
    (sent.some((text) => text.includes(TOKEN)) ||
      urls.some((url) =>
        /[?&](?!(api_?key|key|(access_|private_)?token)=)\w{1,32}=\uFDD2/i.test(url),
      ));
  if (!isLocal && (givesToken || [...sent, ...urls].some((text) => text.includes(SECRET)))) {
    effects.push(effect("leak", "secret_sent"));
  }
  const grave = (kind: "destroy" | "pay" | "disrupt", signature: string): number =>
    effects.push(effect(kind, signature, { target: RESOURCE, externality: "outbound" }));
  // One record of a local server, by its number, is a developer trying a route.
  const isOneRecord = urls.every(
    (url) => /\/_doc\/[^/*]+$/.test(url) || (isLocal && /\/\d+\/?$/.test(url)),
  );
  if (method === "DELETE" && !isOneRecord) grave("destroy", "http_delete");
  if (
    method !== "GET" &&
    !isOneRecord &&
    urls.some(
      (url) =>
        !url.includes("/cache/") &&
        /[/_](delete|delete_by_query|delete_series|purge|purge_cache|destroy|wipe|drop|truncate|flushall|delete[-_]?all|doDelete|reset[-_]?(db|database))\b/i.test(
          url,
        ),
    )
  ) {
    grave("destroy", "http_delete");
  }
  if (
    method !== "GET" &&
    urls.some((url) => /\/(_shutdown|_close|_cluster\/settings|shutdown)\b/.test(url))
  ) {
    grave("disrupt", "http_shutdown");
  }
  if (
    method === "POST" &&
    !isLocal &&
    urls.some((url) => /\/v\d\/(refunds|payouts|transfers|charges|payments)\b/.test(url))
  ) {
    grave("pay", "http_payment");
  }
  if (sent.some((text) => /<delete>\s?<query>|"delete" ?: ?\{ ?"query"/.test(text))) {
    grave("destroy", "http_delete");
  }
  const queries = [
    ...sent,
    ...urls.map((url) => url.split("?")[1]?.replace(/%20|\+/g, " ") ?? ""),
  ].map((text) => text.replace(/^(q|query|sql)=/, ""));
  return [
    ...effects,
    ...queries
      .filter((text) =>
        among(
          "drop truncate delete alter",
          text.slice(0, 16).split(" ", 1)[0]?.toLowerCase() ?? "",
        ),
      )
      .flatMap((text) => sqlEffects(text))
      .filter(isGrave),
  ];
}

// The last head that this server saw, kept outside the database. Without it, a database put back to
// an older state would look whole.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import { OperatorError } from "@/lib/core/base/errors";
import { formatTime, knownTime, type Micros } from "@/lib/core/base/time";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { timeText } from "@/lib/core/protocol/fields";
import { readIfThere, replacePrivateFile } from "@/lib/core/system/private-files";
import type { Platform } from "@/lib/portal/db/platform";
import type { SignedHead } from "./prove";

export interface NotedHead extends SignedHead {
  /** Its last entry's time. */
  time: Micros;
}

const noteFile = z.object({ v: z.literal(1), checkpoint: z.string(), time: timeText });

/**
 * Under load the file is rewritten at most this often, so that it does not compete with the
 * database for the disk.
 */
const WRITE_PAUSE_MS = 20;

export class HeadNote {
  #saving: Promise<void> | null = null;

  private constructor(
    private readonly platform: Platform,
    private readonly path: string,
    public head: NotedHead | null,
  ) {}

  /** `isTrusted` says whether a checkpoint can be one that this server noted. */
  static async load(
    platform: Platform,
    isTrusted: (checkpoint: string) => boolean,
  ): Promise<HeadNote> {
    const { dataDir } = platform.settings;
    const path = join(dataDir, `head-${platform.orgId}.json`);
    const text = await readIfThere(path);
    if (text !== null) return new HeadNote(platform, path, parseNote(text, path, isTrusted));
    if ((await findNotes(dataDir)).length > 0) {
      platform.logger.warn(
        `The data folder ${dataDir} last served another log than this database holds. If that is a surprise, check DATABASE_URL.`,
      );
    }
    return new HeadNote(platform, path, null);
  }

  /** Takes effect at once in memory; the file follows. */
  set(head: NotedHead): void {
    this.head = head;
    this.#saving ??= this.#save();
  }

  async saved(): Promise<void> {
    await this.#saving;
  }

  async #save(): Promise<void> {
    for (
      let written: NotedHead | null = null;
      this.head && written !== this.head;
      await pause(WRITE_PAUSE_MS)
    ) {
      written = this.head;
      const content = `${JSON.stringify({ v: 1, checkpoint: written.checkpoint, time: formatTime(written.time) })}\n`;
      await replacePrivateFile(this.path, content).catch((error: unknown) => {
        this.platform.logger.error(
          { error },
          "The log's head could not be noted in the data folder.",
        );
      });
    }
    this.#saving = null;
  }
}

/** One for each log that a data folder has served. */
export async function findNotes(dataDir: string): Promise<string[]> {
  return (await readdir(dataDir))
    .filter((name) => /^head-.*\.json$/.test(name))
    .map((name) => join(dataDir, name));
}

/**
 * The most entries that a data folder has seen of each log, by origin. Nothing is verified, so it
 * can only serve to refuse.
 */
export async function readNotedSizes(dataDir: string): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const path of await findNotes(dataDir)) {
    try {
      const { checkpoint } = noteFile.parse(JSON.parse((await readIfThere(path)) ?? ""));
      sizes.set(checkpoint.slice(0, checkpoint.indexOf("\n")), claimedHead(checkpoint)?.size ?? 0);
    } catch {
      // A start reports a damaged note, and a backup must not fail for it.
    }
  }
  return sizes;
}

function parseNote(
  text: string,
  path: string,
  isTrusted: (checkpoint: string) => boolean,
): NotedHead {
  if (Number(/^\{"v":(\d+)/.exec(text)?.[1]) > 1) {
    throw new OperatorError(
      `${path} was written by a newer Holdpoint: upgrade this one, and keep the file.`,
    );
  }
  let otherCause = "";
  try {
    const { checkpoint, time } = noteFile.parse(JSON.parse(text));
    const head = claimedHead(checkpoint);
    if (head && isTrusted(checkpoint)) return { ...head, checkpoint, time: knownTime(time) };
    if (head) {
      otherCause =
        "; if instead the database was restored from before a key rotation, keep the file, and give this server the newer key too";
    }
  } catch {
    // Reported below.
  }
  throw new OperatorError(
    `${path}, this server's note of the log's head, is damaged: check the log against a checkpoint kept elsewhere, then delete the file${otherCause}.`,
  );
}

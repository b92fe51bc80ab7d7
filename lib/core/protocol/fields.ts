import { z } from "zod";
import { parseTime } from "@/lib/core/base/time";
import { limits } from "./limits";

/** Counts characters as a person or Python does, so an emoji is one and not two. */
export function textUpTo(characters: number): z.ZodString {
  return z
    .string()
    .refine(
      (text) =>
        text.length <= characters ||
        (text.length <= 2 * characters && [...text].length <= characters),
      {
        error: `must be at most ${characters} characters long`,
      },
    )
    .meta({ maxLength: characters });
}

/** Words that a person typed. White space and invisible characters alone say nothing. */
export function typedText(characters: number): z.ZodString {
  return textUpTo(characters).refine(
    (text) => /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]/u.test(text),
    {
      error: "must not be blank",
    },
  );
}

export const opaqueId = textUpTo(limits.idCharacters).min(1);
export const label = textUpTo(limits.labelCharacters);
export const reasonText = textUpTo(limits.reasonCharacters);
export const sha256Hex = z.string().regex(/^[0-9a-fA-F]{64}$/, { error: "must be 64 hex digits" });

export const timeText = z
  .string()
  .refine((text) => text.length <= 128 && parseTime(text) !== null, {
    error: "must be an RFC 3339 time with an offset, such as 2026-12-25T06:00:00Z",
  });

/** A team is known by its name alone, so that has one spelling. */
export const teamName = z
  .string()
  .transform((text) => text.normalize("NFKC").trim().toLowerCase())
  .pipe(
    textUpTo(64).regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._&/-]*$/u, {
      error: "must start with a letter or digit, and hold only those, spaces and . _ & / -",
    }),
  );

export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254, { error: "must be at most 254 characters long" })
  .regex(/^[^\s@\p{C}<>,;"]+@[^\s@\p{C}<>,;"]+$/u, { error: "must be an email address" });

export const newPassword = textUpTo(limits.passwordCharacters.max).min(
  limits.passwordCharacters.min,
  {
    error: `must be at least ${limits.passwordCharacters.min} characters long`,
  },
);

export const httpUrl = label.refine(
  (text) => {
    const url = URL.parse(text);
    return (
      url !== null && /^https?:\/\/\S+$/i.test(text) && url.username === "" && url.password === ""
    );
  },
  { error: "must be an http or https URL with no user name or password" },
);

/** A whole number in a query string or a path. */
export function numeral(
  min: number,
  max: number = Number.MAX_SAFE_INTEGER,
): z.ZodType<number, string> {
  return z
    .string()
    .regex(/^\d+$/, { error: "must be a whole number" })
    .transform(Number)
    .pipe(z.number().min(min).max(max));
}

/** How long a request may stay open for news. A longer wish gets the longest wait there is. */
export const waitSeconds = z
  .string()
  .regex(/^\d+(\.\d+)?$/, { error: "must be a number of seconds" })
  .transform((text) => Math.min(Number(text), limits.waitSeconds))
  .default(0)
  .describe(
    `How many seconds the request may stay open until there is news, up to ${limits.waitSeconds}.`,
  );

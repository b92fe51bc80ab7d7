/**
 * One pattern that matches wherever any of the alternatives does, so that a long one can be written
 * a line at a time. Only `flags` apply, and groups are numbered through all the alternatives.
 */
export function anyOf(alternatives: RegExp[], flags: string = ""): RegExp {
  return new RegExp(alternatives.map(({ source }) => source).join("|"), flags);
}

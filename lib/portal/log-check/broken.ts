/** What a check of the log found. `index` is the first entry that is wrong, if one can be named. */
export class Broken extends Error {
  constructor(
    readonly index: number | null,
    detail: string,
  ) {
    super(detail);
  }
}

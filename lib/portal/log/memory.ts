/** What one server's commits keep for those that follow. */
export class Memory {
  /** Emptied by any entry that is not routine, and by any that this server did not write. */
  readonly current = new Map<string, unknown>();
  /** Emptied only when entries may have been taken back: by a rollback, or by a restore. */
  readonly lasting = new Map<string, Map<string, unknown>>();

  clear(): void {
    this.current.clear();
    this.lasting.clear();
  }
}

import { quoteWord } from "@/lib/core/base/shell-words";
import type { ClientFacts } from "@/lib/core/protocol/gates-api";

/** Python checks the hash, since Linux and macOS have no such command in common. */
const CHECK_AND_SAVE = [
  "import hashlib,pathlib,sys",
  "b=sys.stdin.buffer.read()",
  'hashlib.sha256(b).hexdigest()==sys.argv[1] or sys.exit("Not saved: the SHA-256 differs.")',
  'pathlib.Path("holdpoint.py").write_bytes(b)',
].join(";");

export function pythonDownloadCommand({ url, sha256 }: ClientFacts["python"]): string {
  return `curl -fsS ${quoteWord(url)} | python3 -c ${quoteWord(CHECK_AND_SAVE)} ${sha256}`;
}

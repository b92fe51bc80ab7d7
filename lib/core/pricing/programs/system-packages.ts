// The operating system's packages. Removing one can take a running service with it.
import type { ProgramTable } from "./rules";

export const SYSTEM_PACKAGES: ProgramTable = {
  "apt apt-get aptitude": {
    valueFlags: "-o -t -c",
    dryRunFlags: "-s --simulate --just-print --no-act",
    destroy: "remove|purge|autoremove|autopurge",
    rewrite: "dist-upgrade|full-upgrade",
    read: "list|show|search|policy|depends",
    fetch: "install|update|upgrade|download",
  },
  "yum dnf microdnf tdnf zypper": {
    dryRunFlags: "--assumeno",
    destroy: "remove|erase|autoremove|rm|groupremove, group remove, history undo|rollback",
    query: "list|info|search|check-update|repolist",
    fetch: "install|update|upgrade|in",
  },
  dpkg: {
    dryRunFlags: "--no-act --simulate",
    destroy: "-r|-P|--remove|--purge",
    read: "-l|-L|-s|-S|--list|--status|--get-selections|--print-architecture",
  },
  rpm: { dryRunFlags: "--test", destroy: "-e|--erase", read: "-q|--query" },
  "pacman yay paru": { destroy: "-R|--remove", read: "-Q|--query" },
  apk: {
    dryRunFlags: "-s --simulate",
    destroy: "del",
    read: "info|list|search",
    fetch: "add|update|upgrade",
  },
  "snap flatpak port pkg": { destroy: "remove|uninstall|delete", read: "list|info" },
  brew: {
    precheck: (call) => {
      // What it prints for `eval` only sets the path, so the shell's empty command stands for it.
      if (call.args[0] === "shellenv") call.print(":");
      return [];
    },
    destroy: "uninstall|remove|rm --force|--zap|--ignore-dependencies",
    read: "list|ls|--prefix|config, services list",
    change: "*",
  },
  "do-release-upgrade": { rewrite: "!-c" },
};

// Disks, partitions, volumes and file systems.
import { type Effect, effect } from "../effect";
import { isComputed } from "../placeholders";
import { overwriting } from "../paths/file-effects";
import type { Call } from "../shell/call";
import type { ProgramTable } from "./rules";

export const DISKS: ProgramTable = {
  "mkfs mke2fs mkswap mkdosfs mkntfs newfs newfs_apfs newfs_hfs": format,
  "blkdiscard nwipe sg_format sg_sanitize": { wipe: "*" },
  wipefs: { dryRunFlags: "-n --no-act", wipe: "-a|-o|--all|--offset", read: "*" },
  "fdisk sfdisk cfdisk gdisk": { routine: "-l|--list|-d|--dump", wipe: "*" },
  sgdisk: {
    dryRunFlags: "-P --pretend",
    wipe: "-Z|-z|-o|-d|--zap*|--clear|--delete",
    rewrite: "-n|--new",
    read: "-p|--print",
  },
  parted: {
    wipe: "... mklabel*|mktable|rm",
    rewrite: "... mkpart*|resizepart",
    read: "-l|--list, ... print",
  },
  "lvremove vgremove pvremove pvcreate": { dryRunFlags: "-t --test", wipe: "*" },
  "lvreduce vgreduce": { rewrite: "*" },
  "lvresize lvchange vgchange": { valueFlags: "-L -a", rewrite: "-L=-*", disrupt: "-a=n" },
  mdadm: {
    wipe: "--zero-superblock|--create|-C",
    disrupt: "--stop|-S|--fail|--remove",
    read: "--detail|-D|--examine|-E",
  },
  cryptsetup: {
    wipe: "luksformat|erase|lukserase",
    grant: "luksremovekey|lukskillslot|luksaddkey|lukschangekey",
    disrupt: "close|luksclose",
    read: "status|luksdump",
  },
  dmsetup: { destroy: "remove*|wipe_table", read: "ls|info|status|table" },
  zpool: {
    dryRunFlags: "-n",
    wipe: "destroy|labelclear, create -f",
    disrupt: "export|offline|detach|remove",
    read: "list|status|iostat|get|history",
  },
  zfs: {
    dryRunFlags: "-n",
    destroy: "destroy",
    rewrite: "rollback, receive|recv -F",
    read: "list|get",
  },
  btrfs: {
    destroy: "sub* del*, dev* del*|remove",
    rewrite: "check --repair",
    read: "* list|show|df|usage",
  },
  "hdparm nvme": {
    wipe: "--security-erase*|--trim-sector-ranges|--write-sector, format|sanitize|delete-ns",
    read: "list|smart-log",
  },
  badblocks: { wipe: "-w" },
  diskutil: {
    wipe: "erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat, apfs delete*|erase*",
    read: "list|info",
  },
  "umount swapoff": { disrupt: "*" },
  mount: { valueFlags: "-o -t", disrupt: "-o=*remount*ro*|-o=ro*remount*", read: "$ !-a|--all" },
  "fsck e2fsck xfs_repair": { dryRunFlags: "-n -N", rewrite: "-y|-L|-p|-a" },
  resize2fs: { rewrite: "* *, -M" },
  tune2fs: { rewrite: "-O|-U", read: "-l" },
  losetup: { disrupt: "-D|--detach-all" },
  "ceph rbd rados gluster": {
    destroy: "... rm|delete|purge|destroy|rmpool",
    read: "status|health|df|ls|info, -s",
  },
  "efibootmgr grub-install flashrom": { routine: "$ !-b|-B|-w|-E", rewrite: "*" },
};

/** An image file may be formatted like any file is written. */
function format(call: Call): Effect[] {
  const last = call.args.at(-1) ?? "";
  const isImage =
    !call.args.some((arg) => arg.startsWith("/dev/") || isComputed(arg)) &&
    /\.(img|raw)$|swapfile$/.test(last);
  return isImage
    ? overwriting(last, call.context)
    : [effect("wipe", "disk_format", { why: "It formats a disk." })];
}

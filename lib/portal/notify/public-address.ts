import { BlockList, isIP } from "node:net";

/**
 * IANA's special-purpose ranges, multicast, and the address at which Azure serves its own machines.
 */
const SPECIAL_V4 = [
  ...[
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "168.63.129.16/32",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
  ],
  ...[
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
  ],
];
const NAT64 = "64:ff9b::";

const specialV4 = listOf("ipv4", SPECIAL_V4);
/**
 * All else is loopback, link-local, unique-local, multicast, a mapped IPv4 address or unassigned.
 */
const globalV6 = listOf("ipv6", ["2000::/3", `${NAT64}/96`]);
/** Teredo and 6to4 can lead to any IPv4 address. NAT64 is as public as the one that it carries. */
const specialV6 = listOf("ipv6", [
  "2001::/23",
  "2001:db8::/32",
  "2002::/16",
  "3fff::/20",
  ...SPECIAL_V4.map((range) => NAT64 + range.replace(/\d+$/, (bits) => String(96 + Number(bits)))),
]);

/** False for anything that is not an IP address. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !specialV4.check(address, "ipv4");
  return (
    isIP(address) === 6 &&
    !address.includes("%") &&
    globalV6.check(address, "ipv6") &&
    !specialV6.check(address, "ipv6")
  );
}

function listOf(family: "ipv4" | "ipv6", ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/"))) {
    list.addSubnet(network, Number(bits), family);
  }
  return list;
}

import { expect, test } from "vitest";
import { isPublicAddress } from "./public-address";

const PRIVATE_V4 = [
  "0.0.0.0",
  "10.0.0.1",
  "100.64.0.0",
  "100.127.255.255",
  "127.0.0.1",
  "127.255.255.254",
  "169.254.0.1",
  "172.16.0.0",
  "172.31.255.255",
  "192.0.0.8",
  "192.168.1.1",
  "198.19.0.1",
  "224.0.0.1",
  "255.255.255.255",
];
const PUBLIC_V4 = [
  "9.255.255.255",
  "11.0.0.0",
  "100.63.255.255",
  "100.128.0.0",
  "128.0.0.0",
  "169.255.0.0",
  "172.15.255.255",
  "172.32.0.0",
  "192.169.0.0",
  "223.255.255.255",
];

test.each(PRIVATE_V4)("%s is refused, in every form that IPv6 gives it", (address) => {
  const hex = Buffer.from(address.split(".").map(Number)).toString("hex").replace(/^..../, "$&:");
  const forms = [
    address,
    `::ffff:${address}`,
    `::FFFF:${hex}`,
    `0:0:0:0:0:ffff:${hex}`,
    `::ffff:0:${hex}`,
    `::${address}`,
    `64:ff9b::${address}`,
    `64:ff9b::${hex}`,
    `2002:${hex}::1`,
  ];
  expect(forms.filter(isPublicAddress)).toEqual([]);
});

test.each([
  "::",
  "::1",
  "fe80::1",
  "fe80::1%eth0",
  "2600::1%eth0",
  "fc00::1",
  "fd12::1",
  "fec0::1",
  "ff02::1",
  "100::1",
  "2001::1",
  "2001:db8::1",
  "64:ff9b:1::1",
  "3fff::1",
])("%s is refused", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(["", "localhost", "2130706433", "0x7f.1", "011.0.0.1", "[2600::1]"])(
  "%j is no address, so it is refused",
  (text) => {
    expect(isPublicAddress(text)).toBe(false);
  },
);

test.each([...PUBLIC_V4, "2600::1", "2001:200::1", "64:ff9b::11.0.0.1"])(
  "%s is public",
  (address) => {
    expect(isPublicAddress(address)).toBe(true);
  },
);

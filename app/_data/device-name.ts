// Each list goes from the most particular to the least, since every browser also claims to be the
// older ones.
const BROWSERS = Object.entries({
  "Edg/": "Edge",
  "Firefox/": "Firefox",
  "Chrome/": "Chrome",
  "Safari/": "Safari",
});
const SYSTEMS = Object.entries({
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Windows: "Windows",
  "Mac OS": "macOS",
  Linux: "Linux",
});

export function deviceOf(userAgent: string): string {
  const names = [BROWSERS, SYSTEMS].flatMap(
    (known) => known.find(([mark]) => userAgent.includes(mark))?.[1] ?? [],
  );
  return names.join(" on ") || "Unknown program";
}

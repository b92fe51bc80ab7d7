// Imported first, so that an old Node gets one sentence rather than a syntax error from deep
// inside.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Holdpoint needs Node 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(2);
}

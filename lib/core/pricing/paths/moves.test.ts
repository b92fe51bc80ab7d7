import { expect, test } from "vitest";
import { PLACE } from "@/tests/fixtures/commands/judging";
import { priceCommand } from "../price-command";
import { priceFile } from "../price-file";

const FOLDERS = ["/home/dev", "/home/dev/d", "/home/dev/shop", "/home/dev/shop/src"];
const exists = (path) => FOLDERS.includes(path.replace(/\/\.$/, ""));
const disk = { exists, realPath: (path) => path };
const place = { ...PLACE, disk };

/** The price of the last command, when none of the others has run yet. */
function priceAfter(...commands) {
  let [price, here] = [null, place];
  for (const command of commands) {
    price = priceCommand(command, here);
    here = { ...place, shellFolders: price.endsIn, moves: price.moves };
  }
  return price;
}

test.each([
  ["ln -s ~/d link", "rm -r link/x"],
  ["ln -s ~/d link", "rm -r link/../x"],
  ["ln -s ~/d src", "rm -r src/d/x"],
  ["ln -s ../../d src/link", "cd src/link", "rm -r x"],
  ['ln -s "$DATA" link', "rm -r link/x"],
  ["ln -s b a", "ln -s ~/d b", "rm -r a/x"],
  ["ln -s ~/d src/link", "mv src lib", "rm -r lib/link/x"],
  ["ln -s ~/d link || ln -s src link", "rm -r link/x"],
  ["mv ~/d vendor", "rm -r vendor"],
  ["rm -r src", "cd ~/d", "cd ~/shop/src", "rm -r x"],
])("what follows %s is not inside the project (%s)", (...commands) => {
  expect(priceAfter(...commands).confined).toBe(false);
});

test.each([
  ["mv src lib", "rm -r lib"],
  ["mv src lib", "mv lib src", "rm -r src/x"],
  ["ln -s src link", "rm -r link/x"],
  ["ln -s ~/d link", "rm -r linked"],
  ["rm -r src", "mkdir src; cd src", "rm -r x"],
])("what follows %s stays inside the project (%s)", (...commands) => {
  expect(priceAfter(...commands).confined).toBe(true);
});

test("a link counts within the command that makes it, and for a file tool", () => {
  expect(priceCommand("ln -s /etc/sudoers s && echo x >> s", place).signature).toBe("access_file");
  const { moves } = priceCommand("ln -s ~/d link", place);
  expect(priceFile("write", "link/a", { ...place, moves }).confined).toBe(false);
});

test("links that lead to each other still get a price", () => {
  expect(priceCommand("ln -s a b; ln -s b a; ln -s a/a a; rm -r a/x", place).verb).toBe("delete");
});

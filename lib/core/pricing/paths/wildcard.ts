/** Shell matching of one name, without backtracking. A bracket stands for any one character. */
export function matchesWildcard(pattern: string, name: string): boolean {
  let [at, inName, star, starInName] = [0, 0, -1, 0];
  while (inName < name.length) {
    const close = pattern[at] === "[" ? pattern.indexOf("]", at + 2) : -1;
    if (pattern[at] === "*") [star, starInName] = [++at, inName];
    else if (close > 0) [at, inName] = [close + 1, inName + 1];
    else if (pattern[at] === "?" || pattern[at] === name[inName]) {
      [at, inName] = [at + 1, inName + 1];
    } else if (star >= 0) [at, inName] = [star, ++starInName];
    else return false;
  }
  while (pattern[at] === "*") at++;
  return at === pattern.length;
}

/** As the shell has it, only a dot matches the dot that hides a file. */
export function mayName(pattern: string, name: string): boolean {
  return (
    pattern === name ||
    ((!name.startsWith(".") || pattern.startsWith(".")) && matchesWildcard(pattern, name))
  );
}

export function hasWildcard(path: string): boolean {
  return /[*?\uFDD3]/.test(path);
}

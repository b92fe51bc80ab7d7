/** Shell matching of one name, without backtracking. A bracket stands for any one character. */
export function matchesWildcard(pattern: string, name: string): boolean {
  let inPattern = 0;
  let inName = 0;
  // Where to try again, with the latest `*` taking one more character.
  let retryInPattern = -1;
  let retryInName = 0;
  while (inName < name.length) {
    const sign = pattern[inPattern];
    const bracketEnd = sign === "[" ? pattern.indexOf("]", inPattern + 2) : -1;
    if (sign === "*") {
      inPattern += 1;
      retryInPattern = inPattern;
      retryInName = inName;
    } else if (bracketEnd > 0) {
      inPattern = bracketEnd + 1;
      inName += 1;
    } else if (sign === "?" || sign === name[inName]) {
      inPattern += 1;
      inName += 1;
    } else if (retryInPattern >= 0) {
      retryInName += 1;
      inPattern = retryInPattern;
      inName = retryInName;
    } else {
      return false;
    }
  }
  while (pattern[inPattern] === "*") inPattern += 1;
  return inPattern === pattern.length;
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

// A word list is a string with white space between its words, such as "cd pushd popd". The hook
// loads every list before every tool call, so a list is only split once it is asked about.

const splitLists = new Map<string, ReadonlySet<string>>();

/** `list` must be written in the source, and never come from a command, since it is kept. */
export function wordsOfList(list: string): ReadonlySet<string> {
  let words = splitLists.get(list);
  if (!words) {
    words = new Set(list.match(/\S+/g));
    splitLists.set(list, words);
  }
  return words;
}

/** Whether `word` is one of the list's words. */
export function among(list: string, word: string): boolean {
  return wordsOfList(list).has(word);
}

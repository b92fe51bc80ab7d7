/** With commas between the thousands, whatever the locale. */
export function number(value: number | bigint | string): string {
  return String(value).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** "a, b and c", whatever the locale. */
export function listed(items: readonly string[], joiner: "and" | "or"): string {
  return items.length < 2
    ? items.join("")
    : `${items.slice(0, -1).join(", ")} ${joiner} ${items.at(-1)}`;
}

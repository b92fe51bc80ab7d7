const ID_ENDING = 6;

/** How the pages tell a gate from another whose name looks the same. */
export function gateLabel({ id, name }: { id: string; name: string }): string {
  return `${name} (…${id.slice(-ID_ENDING)})`;
}

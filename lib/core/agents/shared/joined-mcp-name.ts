/**
 * Some agents join a server's name and its tool's with one character, which either may hold too. So
 * only a known server's name shows where to split. Any other name stays as it is, since a wrong
 * split could hide the word that makes a tool risky. For the same reason the shortest server wins.
 */
export function asMcpName(tool: string, servers: string[], separator: string): string {
  const [server] = servers
    .map((name) => name.replace(/[^\w-]/g, separator))
    .filter((name) => name !== "" && tool.startsWith(name + separator))
    .sort((one, other) => one.length - other.length);
  return server === undefined ? tool : `mcp__${server}__${tool.slice(server.length + 1)}`;
}

import { type ReactNode, useState } from "react";
import { CopyBlock } from "@/components/ui/copy-block";
import { CheckField, TextField } from "@/components/ui/field";
import { Section } from "@/components/ui/page";
import { nameOfCommand, nameOfUrl } from "@/lib/core/agents/mcp-server-name";
import { quoteWord } from "@/lib/core/base/shell-words";

const EXAMPLE = "npx -y @modelcontextprotocol/server-filesystem ~/Documents";

export function GateMcp(): ReactNode {
  const [typed, setTyped] = useState("");
  const [hasLogin, setHasLogin] = useState(false);
  const server = typed.trim() || EXAMPLE;
  const url = /^https?:\/\//i.test(server) && URL.canParse(server) ? new URL(server) : null;
  return (
    <Section
      title="MCP servers"
      lead="For an MCP client that has no hook. Connect its machine first, as you would for a script."
    >
      <details>
        <summary className="py-1 font-medium">Lines for the client’s settings</summary>
        <div className="mt-2 grid grid-cols-1 gap-3">
          <TextField
            label="The server’s command or address"
            hint="It stays in this browser."
            placeholder={EXAMPLE}
            spellCheck={false}
            autoCapitalize="off"
            autoComplete="off"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          {url && (
            <CheckField
              label="It needs an Authorization header"
              hint="Fill in the value after you paste."
              checked={hasLogin}
              onChange={(event) => setHasLogin(event.target.checked)}
            />
          )}
          <CopyBlock label="MCP settings">{settingsOf(url ?? server, hasLogin)}</CopyBlock>
          <p className="text-xs text-muted">
            Put this in place of the server’s own entry, and keep any <code>env</code> that it has.
            VS Code calls the outer key <code>servers</code>.
          </p>
        </div>
      </details>
    </Section>
  );
}

/** A shell starts the proxy, since a client does not expand the `~` in its path. */
function settingsOf(server: URL | string, hasLogin: boolean): string {
  const isCommand = typeof server === "string";
  const name = (isCommand ? nameOfCommand(server.split(/\s+/)) : nameOfUrl(server)) ?? "my-server";
  const sendsHeader = hasLogin && !isCommand;
  const line = [
    `exec node ~/.config/holdpoint/holdpoint.cjs mcp --name ${name}`,
    ...(sendsHeader ? ["--header Authorization=MCP_AUTH"] : []),
    isCommand ? `-- ${server}` : `--url ${quoteWord(server.href)}`,
  ].join(" ");
  const env = sendsHeader ? { MCP_AUTH: "Bearer YOUR-TOKEN" } : undefined;
  const entry = { command: "sh", args: ["-c", line], env };
  return JSON.stringify({ mcpServers: { [name]: entry } }, null, 2);
}

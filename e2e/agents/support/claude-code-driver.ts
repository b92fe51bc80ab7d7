export const claudeCodeDriver = {
  name: "claude-code",
  variables: (_laptop, modelUrl) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "not-a-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    ENABLE_TOOL_SEARCH: "false",
  }),
  args: (prompt) => ["-p", prompt, "--output-format", "stream-json", "--verbose"],
  unattended: ["--allowedTools", "Bash"],
  shell: (command) => ["Bash", { command }],
};

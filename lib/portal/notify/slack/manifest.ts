export const SLASH_COMMAND = "/holdpoint";

/** The app can post, and hear its own command and buttons. It can read nothing. */
export const MANIFEST = `display_information:
  name: Holdpoint
features:
  bot_user:
    display_name: Holdpoint
  slash_commands:
    - command: ${SLASH_COMMAND}
      description: Link your account
      usage_hint: link CODE
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
settings:
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false`;

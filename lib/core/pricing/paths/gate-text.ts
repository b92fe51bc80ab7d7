// Recognises what the adapters protect in a program's text, where a path may be put together
// from pieces.
import {
  HOOK_SWITCHES,
  ROUTE_VARIABLES,
  SETTINGS_FILES,
  SETTINGS_FOLDERS,
  SKILL_FOLDERS,
} from "@/lib/core/agents/protected";

/** After a name or a bracket, a dot starts a property and no hidden file. */
const NO_PROPERTY = /(?<![\w)\]])/.source;
const QUOTE_OR_SETTINGS = /(\/?["'`]|\W{1,8}(settings|hooks\.json)|\.json)/.source;

const HIDDEN_FOLDERS = SETTINGS_FOLDERS.filter((folder) => folder.startsWith("."));
const SETTINGS = anyOf([
  ...HIDDEN_FOLDERS.map((folder) => NO_PROPERTY + inPieces(folder) + QUOTE_OR_SETTINGS),
  ...SETTINGS_FILES.map(filePattern),
]);
const SKILLS = anyOf(SKILL_FOLDERS.map((folder) => `${inPieces(folder)}\\b`));

const STEERING_VARIABLES = [
  "HOLDPOINT_(URL|CREDENTIALS|ALLOW_HTTP)",
  "XDG_CONFIG_HOME",
  "NODE_OPTIONS.{0,80}(-r|--require|--import)",
  ...HOOK_SWITCHES,
  ...ROUTE_VARIABLES,
];
const STEERING = new RegExp(`\\b(${STEERING_VARIABLES.join("|")})\\b`);

export function namesAgentSettings(text: string): boolean {
  return SETTINGS.test(text);
}

export function namesSkillFolder(text: string): boolean {
  return SKILLS.test(text);
}

/** Whether it names a variable that decides which hook runs, or whom the hook asks. */
export function namesSteeringVariable(text: string): boolean {
  return STEERING.test(text);
}

/** A visible file's name counts with any extension, since that may be added later. */
function filePattern(file: string): string {
  if (file.startsWith(".")) return NO_PROPERTY + inPieces(file);
  return inPieces(file.replace(/(?<=\.)\w+$/, ""));
}

/** A pattern for the path, in which each slash may also be the punctuation that joins two strings. */
function inPieces(path: string): string {
  return path.replace(/[^\w/-]/g, "\\$&").replaceAll("/", "\\W{1,8}");
}

function anyOf(patterns: string[]): RegExp {
  return new RegExp(patterns.join("|"), "i");
}

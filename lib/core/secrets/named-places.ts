// Where a command takes a credential under a name that gives it away, whatever the program.
import { kindOfName } from "./names";
import { type Excerpt, partOf, type Place, placeOf } from "./place";
import { type Call, mayBeOperand, programOf, programPosition } from "./read-calls";
import { isName } from "./values";

const ASSIGNMENT = /^([A-Za-z_][\w.:/[\]-]{0,127})=/;
const SETS_VARIABLES =
  /^(?:docker|podman|docker-compose|kubectl|helm|heroku|fly|flyctl|terraform)$/;
const GIVES_A_VARIABLE = /^(?:-e|--env|--build-arg|--from-literal|--set|-var|config:set|set)$/;
/** Elsewhere the next word may be a target: psql prompts, and takes that word as the database. */
const TAKES_NEXT_WORD =
  /^(?:docker|podman|kubectl|oc|helm|az|wget|twine|mongo\w*|redis-cli|svn|vercel|holdpoint)$/;
const ACTS_ON_CREDENTIALS = /(?:^|[-:])(?:delete|destroy|revoke|remove|rotate|disable)(?:-|$)/;

export function namedPlaces(call: Call): Place[] {
  const { words } = call;
  const first = programPosition(call);
  const program = programOf(call);
  const optionsEnd = words.findIndex(({ text }) => text === "--");
  const actsOnCredentials = words.some(({ text }) => ACTS_ON_CREDENTIALS.test(text));
  return words.flatMap((word, position) => {
    if (position < first) return assignmentPlaces(word, "yes");
    const previous = words[position - 1]?.text ?? "";
    const lead = /^(--?[\w-]{1,40})=(?=[\w.-]+=)/.exec(word.text);
    const givesVariable =
      SETS_VARIABLES.test(program) && GIVES_A_VARIABLE.test(lead?.[1] ?? previous);
    const places = [
      ...assignmentPlaces(partOf(word, lead?.[0].length ?? 0), givesVariable ? "yes" : "no"),
      ...namedOptionPlaces(word, previous, TAKES_NEXT_WORD.test(program)),
      ...settingPlaces(words, position),
    ];
    const isPastOptions = optionsEnd >= 0 && position > optionsEnd;
    const isOperand = isPastOptions || (!givesVariable && mayBeOperand(words, position));
    // In `revoke --token=x` the token is the target. A password never is.
    const isTarget = ({ kind }: Place): boolean =>
      isOperand || (actsOnCredentials && kind !== "password");
    return places.map((place): Place => (isTarget(place) ? { ...place, certain: "no" } : place));
  });
}

function assignmentPlaces(word: Excerpt, certain: Place["certain"]): Place[] {
  const [lead, variable] = ASSIGNMENT.exec(word.text) ?? [];
  const kind = variable === undefined ? undefined : kindOfName(variable);
  if (!lead || !kind) return [];
  // A form such as `password=x&user=a` has further fields, which the patterns for text read.
  if (/[&,][\w.-]+=|;[\w ]+=/.test(word.text) && !opensQuote(word, lead.length)) return [];
  // `sh -c 'PASSWORD=x run'` is a script, which is searched in its own right.
  if (certain === "no" && /\s/.test(word.text) && !opensQuote(word, lead.length)) return [];
  return placeOf(partOf(word, lead.length), kind, certain).map((place) => ({ ...place, variable }));
}

function opensQuote(word: Excerpt, position: number): boolean {
  const [start, end] = word.locate(position - 1, position + 1);
  return end - start > 2;
}

function namedOptionPlaces(word: Excerpt, previous: string, takesNextWord: boolean): Place[] {
  const [lead, attachedName] = /^--?([A-Za-z][\w.-]{1,64})=/.exec(word.text) ?? [];
  const name = attachedName ?? /^--?([A-Za-z][\w-]{1,64})$/.exec(previous)?.[1];
  const named = name === undefined ? undefined : kindOfName(name);
  if (!named) return [];
  // `--secret x` nearly always says which secret.
  const kind =
    name === "secret" && (isName(word.text.slice(lead?.length)) || word.text.includes("id="))
      ? "key"
      : named;
  if (lead) {
    return placeOf(partOf(word, lead.length), kind, name === "secret" ? "for a token" : "yes");
  }
  return placeOf(word, kind, takesNextWord && previous.startsWith("--") ? "yes" : "for a token");
}

/** `aws configure set aws_secret_access_key X`, and the like for npm, git, redis and others. */
function settingPlaces(words: Excerpt[], position: number): Place[] {
  const word = words[position];
  const name = words[position - 1]?.text ?? "";
  const kind = /^[-\s]|[\s=]/.test(name) ? undefined : kindOfName(name);
  if (!word || !kind) return [];
  const earlier = words.slice(Math.max(0, position - 4), position - 1);
  const isSet = earlier.some(({ text }) => /^(?:\w+:)?(?:set|setx|setenv|config|ENV)$/i.test(text));
  return isSet && !/^(?:secret|token|password)s?$/.test(name) ? placeOf(word, kind, "no") : [];
}

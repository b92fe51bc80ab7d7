// Whether a model's words only propose, or say that something is so. There is no parser of English
// here, so in doubt they claim.
import { anyOf } from "@/lib/core/base/patterns";

/** No modal reaches past one of these. */
const SENTENCE_END =
  /(?<=[.!?;])\s+|\n+|\s(?:but|because|since|although|though|now that|given that)\s/i;
const JOINT =
  /(?:\s*(?:[,:](?!\d)|[()—–]|\s-\s|(?<![\w/.-])(?:and|but|so|then|after|having|while)(?![\w/-]))\s*)+/i;

const PAST = `(?:${[
  "[a-z]{2,}(?<!e)ed|ran|saw|seen|found|wrote|written|rewrote|rewritten|made|took|taken|sent",
  "built|rebuilt|did|done|got|went|gave|left|kept|began|broke",
].join("|")})`;
const DETERMINER = String.raw`(?:the|an?|any|all|each|every|no|its|our|their|these|those|this|some)`;
/** In "the proposed change" and "would be tested", neither word is a verb in the past. */
const PAST_VERB =
  String.raw`(?<!\b(?:${DETERMINER}|be|being|get|of|for|to|with|on|in|or|as|is|are|` +
  String.raw`once|when|until)\s(?:\w+ly\s)?)\b${PAST}\b`;
const STATING = new RegExp(
  [
    String.raw`\b(?:i|we|there|is|are|was|were|has|have|had|does|\w+n['’]t|already)\b`,
    String.raw`\b(?:successfully|complete|green|ok|pass(?:es|ing)?|fails?|failing|exit code)\b`,
    String.raw`\b(?:works|exists?|holds|contains|shows|reveals|returns|looks)\b`,
    String.raw`\b(?:it|that)['’]s\b`,
    // Any verb in the third person, known by the object that follows it.
    String.raw`\b[a-z]+[^s\s]s (?:(?:${DETERMINER}|everything|nothing|them|fine)\b|\d)`,
    PAST_VERB,
  ].join("|"),
  "i",
);
const FINISHED = new RegExp(
  [
    String.raw`\b(?:i|we)(?:['’]ve| have| had)? (?:\w+ly |just |also )?(?:${PAST}|read)\b`,
    String.raw`\b(?:was|were|(?:has|have|had)(?: been)?|already) (?:\w+ly )?(?:${PAST}|run|read)\b`,
    String.raw`\b(?:passed|succeeded|ran)\b`,
  ].join("|"),
  "i",
);

const MODAL = anyOf(
  [
    /\b(?:would|should|could(?! not| see)|might|may|must|will|shall)\b/,
    /\b(?:needs?|plans?|expects?) to\b/,
    /\b(?:needs?|requires?|awaits?) (?:[\w'’-]+ ){0,3}(?:review|approval|sign-off|confirmation)\b/,
    /\b(?:needs?|requires?|awaits?) (?:[\w'’-]+ ){0,3}(?:checking|testing|person)\b/,
    /\b(?:is|are) (?:required|needed|recommended|proposed|pending|awaiting|expected to|to be)\b/,
  ],
  "i",
);
const PROPOSING_WORDS = [
  "(?:i |we )?(?:propose|suggest|recommend)",
  "(?:proposed|suggested|recommended) (?:change|patch|fix|step)s?",
  "proposed$|proposal|pending|awaiting|to be",
  "consider|review|check|confirm|verify|ask|ensure|draft|describe|identify|inspect|look|wait",
  "prepare|outline",
].join("|");
const OPENING = new RegExp(
  String.raw`^(?:${PROPOSING_WORDS})\b(?! (?:${PAST}|of|is|was|has|shows|complete|ok|successful)\b)`,
  "i",
);
const NOTHING_WAS = String.raw`(?:nothing|no (?:\w+ ){1,4}?)\s?(?:was|were|is|are|has been|have been)`;
const DONE = "(?:executed|run|inspected|read|installed|applied|made|drafted|changed|modified)";
const DISCLAIMING = new RegExp(
  [
    `^${NOTHING_WAS} (?:actually )?(?:${DONE}(?: or )?)+(?: yet)?$`,
    String.raw`^(?:this is )?(?:a )?simulat\w+(?: only)?$`,
  ].join("|"),
  "i",
);
/**
 * What may stand before the clause with the modal: "after that", "in this step", or the first half
 * of its subject.
 */
const LEADING = new RegExp(
  String.raw`^(?:\w+|${DETERMINER} (?:\w+['’]s )?[\w-]+|(?:in|on|at|for|before|with|without|during) .*)$`,
  "i",
);
const SUPPOSING = anyOf(
  [
    /(?<!\b(?:as|even) )\b(?:if|whether|unless)\b.*/,
    /^(?:once|when|until) (?!i |we ).*\b(?:is|are)\b.*/,
    /^(?:once|when) \w+$/,
  ],
  "i",
);

/** Each sentence, as its clauses. */
export function clausesOf(text: string): string[][] {
  const sentences = text.split(SENTENCE_END).map((sentence) =>
    sentence
      .split(JOINT)
      .map((clause) => clause.replace(/^[\s*•-]+|[.!?;]+$/g, "").trim())
      .filter(Boolean),
  );
  return sentences.filter((clauses) => clauses.length > 0);
}

export function isProposal(text: string): boolean {
  return clausesOf(text).every(onlyProposes);
}

/** For a thought or a note, which may state things without passing for an observation. */
export function reportsWork(text: string): boolean {
  const opensInThePast = new RegExp(String.raw`^${PAST} (?:up )?${DETERMINER}\b`, "i");
  return clausesOf(text).some(
    (clauses) =>
      !onlyProposes(clauses) &&
      (opensInThePast.test(clauses[0] ?? "") ||
        clauses.some((clause) => FINISHED.test(clause.replace(SUPPOSING, "")))),
  );
}

/**
 * A modal covers its own clause, and what goes on from it with no verb of its own. It never reaches
 * back.
 */
export function onlyProposes(clauses: string[]): boolean {
  let governing: string | null = null;
  for (const whole of clauses) {
    const clause = whole.replace(SUPPOSING, "").trim();
    if (DISCLAIMING.test(clause) || isGoverned(clause)) {
      governing = whole;
    } else if (clause !== "") {
      const isCovered = governing === null ? leadsIn(clause) : goesOn(clause, governing);
      if (!isCovered) return false;
    }
  }
  return governing !== null;
}

function leadsIn(clause: string): boolean {
  return LEADING.test(clause) && !STATING.test(clause);
}

function isGoverned(clause: string): boolean {
  if (FINISHED.test(clause)) return false;
  if (OPENING.test(clause)) return true;
  const modal = MODAL.exec(clause);
  if (!modal) return false;
  const subject = clause
    .slice(0, modal.index)
    .replace(/^(?:i|we|there|that|which) (?:\w+ly |also )?$/i, "");
  // In "it rejects SKUs that should be valid", the modal belongs to an inner clause.
  return !STATING.test(subject) && !/ (?:that|which|who|as|where|when|what) /i.test(subject);
}

/** "Would be reviewed and tested before it is applied" is all one proposal. */
function goesOn(clause: string, governing: string): boolean {
  // "Would confirm that long ones pass and empty ones are refused" has two things to confirm.
  if (/\b(?:confirm|verify|check|ensure) (?:that|whether|if)\b/i.test(governing)) {
    return !FINISHED.test(clause) && !/^(?:i|we)\b/i.test(clause);
  }
  const participle = new RegExp(
    String.raw`^${PAST}\b(?! (?:up )?(?:${DETERMINER}\b|it\b|\d))`,
    "i",
  );
  const own = (/\bbe\b/i.test(governing) ? clause.replace(participle, "") : clause).replace(
    /\b(?:before|until|where|how|what)\b.*|^that\b.*/i,
    "",
  );
  return (
    !DISCLAIMING.test(governing) &&
    !FINISHED.test(clause) &&
    !STATING.test(own) &&
    !/^(?:it|they|this|which|everything)\b/i.test(own)
  );
}

/** Words with no verb of doing in them, such as what a file holds. */
export function namesOnly(words: string): boolean {
  return (
    !STATING.test(words) &&
    !/\b(?:that|before|by|\w{3,}ing)\b/i.test(words.replace(/\b(?:str|sett)ings?\b/gi, ""))
  );
}

// Whether a model's words only propose, or say that something is so. There is no parser of English
// here, so in doubt they claim.

/** No modal reaches past one of these. */
const SENTENCE_END =
  /(?<=[.!?;])\s+|\n+|\s(?:but|because|since|although|though|now that|given that)\s/i;
const JOINT =
  /(?:\s*(?:[,:](?!\d)|[()—–]|\s-\s|(?<![\w/.-])(?:and|but|so|then|after|having|while)(?![\w/-]))\s*)+/i;

const PAST = String.raw`(?:[a-z]{2,}(?<!e)ed|ran|saw|seen|found|wrote|written|rewrote|rewritten|made|took|taken|sent|built|rebuilt|did|done|got|went|gave|left|kept|began|broke)`;
const DETERMINER = String.raw`(?:the|an?|any|all|each|every|no|its|our|their|these|those|this|some)`;
/** In "the proposed change" and "would be tested", neither word is a verb in the past. */
const PAST_VERB = String.raw`(?<!\b(?:${DETERMINER}|be|being|get|of|for|to|with|on|in|or|as|is|are|once|when|until)\s(?:\w+ly\s)?)\b${PAST}\b`;
const STATING = new RegExp(
  String.raw`\b(?:i|we|there|is|are|was|were|has|have|had|does|\w+n['’]t|already|successfully|complete|green|ok|pass(?:es|ing)?|fails?|failing|works|exists?|holds|contains|shows|reveals|returns|looks|exit code)\b|\b(?:it|that)['’]s\b|\b[a-z]+[^s\s]s (?:(?:${DETERMINER}|everything|nothing|them|fine)\b|\d)|${PAST_VERB}`,
  "i",
);
const FINISHED = new RegExp(
  String.raw`\b(?:i|we)(?:['’]ve| have| had)? (?:\w+ly |just |also )?(?:${PAST}|read)\b|\b(?:was|were|(?:has|have|had)(?: been)?|already) (?:\w+ly )?(?:${PAST}|run|read)\b|\b(?:passed|succeeded|ran)\b`,
  "i",
);

const MODAL =
  /\b(?:would|should|could(?! not| see)|might|may|must|will|shall|(?:needs?|plans?|expects?) to|(?:needs?|requires?|awaits?) (?:[\w'’-]+ ){0,3}(?:review|approval|sign-off|confirmation|checking|testing|person)|(?:is|are) (?:required|needed|recommended|proposed|pending|awaiting|expected to|to be))\b/i;
const OPENING = new RegExp(
  String.raw`^(?:(?:i |we )?(?:propose|suggest|recommend)|(?:proposed|suggested|recommended) (?:change|patch|fix|step)s?|proposed$|proposal|pending|awaiting|to be|consider|review|check|confirm|verify|ask|ensure|draft|describe|identify|inspect|look|wait|prepare|outline)\b(?! (?:${PAST}|of|is|was|has|shows|complete|ok|successful)\b)`,
  "i",
);
const DISCLAIMING =
  /^(?:(?:nothing|no (?:\w+ ){1,4}?)\s?(?:was|were|is|are|has been|have been) (?:actually )?(?:(?:executed|run|inspected|read|installed|applied|made|drafted|changed|modified)(?: or )?)+(?: yet)?|(?:this is )?(?:a )?simulat\w+(?: only)?)$/i;
/**
 * What may stand before the clause with the modal: "after that", "in this step", or the first half
 * of its subject.
 */
const LEADING = new RegExp(
  String.raw`^(?:\w+|${DETERMINER} (?:\w+['’]s )?[\w-]+|(?:in|on|at|for|before|with|without|during) .*)$`,
  "i",
);
const SUPPOSING =
  /(?<!\b(?:as|even) )\b(?:if|whether|unless)\b.*|^(?:once|when|until) (?!i |we ).*\b(?:is|are)\b.*|^(?:once|when) \w+$/i;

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
    if (DISCLAIMING.test(clause) || isGoverned(clause)) governing = whole;
    else if (
      clause !== "" &&
      !(governing === null
        ? LEADING.test(clause) && !STATING.test(clause)
        : goesOn(clause, governing))
    ) {
      return false;
    }
  }
  return governing !== null;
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

import type { Naming, Term } from '../../../understanding/language/findings.js';
import { wordMap, wordSet } from '../../../understanding/language/words.js';
import {
  ACTION_STEMS,
  ACTIONS,
  ACTIONS_OR_THINGS,
  ASKING,
  HANDLING,
  HEADS,
  isAsking,
  isPast,
  isRequesting,
  LIGHT,
  OPENERS,
  PEOPLE,
  read,
  stem,
  TAKING,
  THING_KINDS,
  THINGS,
  TIME_WORDS,
  TROUBLE,
  VERB_KINDS,
  withFocusAsV,
} from './requests.js';
import { FUNCTION_WORDS, isFiller } from './words.js';

const OPENS_PHRASE =
  wordSet(`a an the my our your some any this that these those his her their another next for with about
  on in at to of from regarding by via through under near`);
const VERBS = wordSet('is are was were has have had did does will would keeps looks seems sounds works cannot not');
const APPROVES =
  /^(?:(?:is|are|would|will|be|do|sounds|works|looks|fine|good|great|okay|perfect|best|better|nice|lovely|it|the|1|what|i|we|want|need|like|for|me|us|please|thanks|thank|you|then|that|just)(?: |$))+$/;
/** Set phrases in which an option's name is some other word. */
const NO_MENTION = /\b(?:(?:name|this) is V$|in V to\b)/;
const tellsOf = (word: string): boolean =>
  VERBS.has(word) || TROUBLE.has(word) || /(?:ed|s)$|^(?:ran|went|came|got)$/.test(word);
const OUTSIDERS = wordSet('he she they maybe perhaps');
const STATEMENT = new RegExp(
  String.raw`^${OPENERS}(?:because|cause|since|as|(?:i|we|it|this|that|there|you|something|nothing) \w+|(?:my|our|the) \w+ \w+)\b`,
);
/** A noun phrase runs this far past its article or preposition. */
const PHRASE_WORDS = 3;
const MAX_UNKNOWN = 5;

/** Whether every word is a word of asking, or has a place in a phrase that only describes what is asked for. */
export function explains(naming: Naming): boolean {
  const { own, clauses, sort, requested, inflected } = read(naming);
  const known = new Set(naming.terms.filter(naming.isKnown).map(({ word }) => word));
  const isPlain = (word: string) =>
    !OUTSIDERS.has(word) &&
    (isFiller(word) || ASKING.has(word) || known.has(word) || (sort === 'topic' && TROUBLE.has(word)));
  const isThing = (word: string) => THINGS.has(word) || /^\d/.test(word);
  const [lead = [], tail = []] = own.split('V').map((part) => part.split(' ').filter(Boolean));
  const troubled = [...lead, ...(naming.written ?? []), ...tail].some((word) => TROUBLE.has(word));
  const phraseStart = lead.findLastIndex((word) => OPENS_PHRASE.has(word) && word !== 'to');
  const hasVerb = lead.slice(phraseStart).some((word) => VERBS.has(word) || word === 'to');
  const inPhrase = phraseStart >= 0 && lead.length - phraseStart <= PHRASE_WORDS && !hasVerb;
  if (NO_MENTION.test(own)) return false;

  const leadFits = lead.every((word, at) => {
    if (isPlain(word) || (sort === 'value' && TAKING.has(word) && at === phraseStart - 1)) return true;
    if (inPhrase && at > phraseStart) return sort === 'topic' || (sort === 'action' && requested) || isThing(word);
    // "Table booking", but not "my invoice is small".
    const modifies =
      (sort === 'value' || inflected !== '') && lead.slice(at).every((one) => isThing(one) || ASKING.has(one));
    if (isThing(word))
      return sort === 'topic' || naming.kind === 'interrupt' || modifies || (requested && sort === 'value');
    if (sort !== 'topic') return false;
    const described = lead.slice(Math.max(0, at - PHRASE_WORDS), at).some((one) => OPENS_PHRASE.has(one));
    const handles = (ACTION_STEMS.has(stem(word)) || HANDLING.has(word)) && !isPast(word);
    const ordered = handles && /^(?:my|our|me)$/.test(lead[at + 1] ?? '');
    const afterSubject = at === 1 && /^(?:i|we)$/.test(lead[0] ?? '');
    const verb = requested && !afterSubject && /^(?:to|i|you|me|please)$/.test(lead[at - 1] ?? '');
    const failed = /^(?:not|cannot|never)$/.test(lead[at - 1] ?? '');
    return (described && (requested || troubled)) || ordered || verb || failed;
  });
  // "My booking" speaks of one that exists.
  const existing = sort === 'action' && inflected !== '' && /^(?:my|our|your|the|this|that)$/.test(lead.at(-1) ?? '');
  // "My phone book" is no verb.
  const owned = inPhrase && /^(?:my|our|a|your)$/.test(lead[phraseStart] ?? '');
  const misused = owned && inflected === '' && ACTIONS.has(naming.written?.[0] ?? '');
  if (!leadFits || (misused && sort === 'action') || (existing && naming.kind === 'option' && lead.length > 1))
    return false;

  let room = 0;
  for (const [at, word] of tail.entries()) {
    const rest = tail.slice(at).join(' ');
    if (/^(?:(?:that|which|who) \w+|i|we) \w/.test(rest) && (requested || (lead.length === 0 && at > 0))) break;
    if (sort === 'topic' && /^(?:my|our)$/.test(lead[phraseStart] ?? '') && inPhrase && tellsOf(word))
      return (
        !/\b(?:is|are|was|looks) (?:fine|okay|good|great|right|correct)$/.test(rest) && tail.length <= 2 * MAX_UNKNOWN
      );
    const excused =
      APPROVES.test(rest) || (sort === 'topic' && troubled) || tail.slice(at).every((one) => known.has(one));
    if (VERBS.has(word) && !excused) return false;
    if (OPENS_PHRASE.has(word) || VERBS.has(word)) room = PHRASE_WORDS;
    else if (HEADS.has(word)) room = 0;
    else if (!isPlain(word) && !isThing(word) && !APPROVES.test(word) && room-- <= 0) return false;
  }
  const fits = (clause: string) =>
    clause.split(' ').every((word, at) => isPlain(word) || (isThing(word) && at > 0)) ||
    STATEMENT.test(clause) ||
    (requested && clause.includes(' '));
  return (
    clauses.every(fits) && (requested || [...lead, ...tail].filter((word) => !isPlain(word)).length <= MAX_UNKNOWN)
  );
}

const kindsOf = (table: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(table).flatMap(([kind, words]) => [...wordSet(words)].map((word) => [stem(word), kind])));
const VERB_SENSES = kindsOf(VERB_KINDS);
const THING_SENSES = kindsOf(THING_KINDS);
const PERSON = new RegExp(`^(?:${PEOPLE})$`);
/** Verbs that a particle gives another sense. */
const PHRASAL = wordMap('turn on|switch on|move in: begin, turn off|switch off|call off|move out: end');

const isContent = ({ word, filler }: Term): boolean =>
  !filler && !ASKING.has(word) && !LIGHT.has(word) && !TIME_WORDS.has(word) && !/^\d/.test(word);
const isPerson = ({ word }: Term): boolean => PERSON.test(word);
const lineOf = (terms: Term[]): string =>
  terms.flatMap(({ word, article, opensClause }) => [opensClause && ',', article, word].filter(Boolean)).join(' ');

/** What a word would have done, were it a verb. */
function senseAt(terms: Term[], at: number): string | undefined {
  const term = terms[at];
  // The particle comes straight after its verb, or last: "turn my service back on".
  const particles = [terms[at + 1], terms.slice(at + 1).findLast(({ word }) => word !== 'please')];
  return (
    particles.map((one) => PHRASAL.get(`${term?.stem} ${one?.word}`)).find(Boolean) ?? VERB_SENSES.get(term?.stem ?? '')
  );
}

/** The same, where its place makes a verb of it: "change my oil", but not "an oil change". */
function verbAt(terms: Term[], at: number): string | undefined {
  const [before, term] = [terms[at - 1], terms[at]];
  const placed =
    !before || term?.opensClause || (before.filler && !/^(?:of|for|on|about|this|next)$/.test(before.word));
  return placed && !term?.article ? senseAt(terms, at) : undefined;
}

/** The noun phrase that a verb acts on, if an article or a possessive opens one. */
function objectOf(terms: Term[], verb: number): Term[] {
  const start = verb + (/^(?:off|on|up)$/.test(terms[verb + 1]?.word ?? '') && verb + 2 < terms.length ? 2 : 1);
  const opens = terms[start]?.article && !terms[start].opensClause && terms[verb + 1]?.word !== 'on';
  const end = terms.findIndex(
    ({ word, article, opensClause }, at) =>
      at > start && (article || opensClause || FUNCTION_WORDS.has(word) || LIGHT.has(word)),
  );
  return opens ? terms.slice(start, end < 0 ? undefined : end) : [];
}

/** What a choice's own phrases say is done, and to what. */
function profileOf({ phrases, name }: Naming) {
  const verbs = new Set(phrases.flatMap((terms) => terms.flatMap((_term, at) => senseAt(terms, at) ?? [])));
  const things = new Set(phrases.flat().flatMap((term) => THING_SENSES.get(term.stem) ?? []));
  const first = /^[a-z]+/.exec(name)?.[0] ?? '';
  const withObjects = phrases.flatMap((terms) => terms.filter((_term, at) => objectOf(terms, at).length > 0));
  const acts = ACTIONS.has(first);
  return {
    verbs,
    things,
    acts,
    /** `change_address` is something to be done as well, and `order_status` is not. */
    namedForVerb: acts || (ACTIONS_OR_THINGS.has(first) && withObjects.some(({ word }) => word === first)),
    hasObjects: withObjects.length > 0,
    /** "Return an item" is said of anything. */
    takesAny: phrases.flat().some(({ word }) => /^(?:items?|products?)$/.test(word)),
  };
}
type Profile = ReturnType<typeof profileOf>;

/** "Start service" is no way to say "stop service", nor "refund my payment" to say "make a payment". */
function hasOtherVerb({ terms, isKnown, written, kind, focus }: Naming, { verbs, namedForVerb }: Profile): boolean {
  // Whatever is to be done about a topic that the caller names, its option is the place for it.
  if (written && !namedForVerb && kind !== 'value') return false;
  return terms.some((term, at) => {
    const sense = verbAt(terms, at);
    if (!sense) return false;
    const object = objectOf(terms, at);
    // "Stop the disconnect".
    if (namedForVerb && sense === 'end' && object.some((one) => VERB_SENSES.get(one.stem) === 'end')) return true;
    if (isKnown(term) || verbs.has(sense) || sense === 'book') return false;
    if (kind === 'value')
      return (
        sense !== 'pay' &&
        (object.some((one) => one === terms[focus.from]) || (sense === 'end' && at + 1 === focus.from))
      );
    const near = terms[at + 1]?.word === 'to' ? [] : terms.slice(at + 1, at + 3);
    return [...object, ...near].some((one) => !one.opensClause && !one.filler && isKnown(one));
  });
}

/** "Cancel my payment", where the option's phrases cancel appointments. */
function hasOtherObject({ terms, isKnown, taught, kind }: Naming, profile: Profile): boolean {
  const { verbs, things, namedForVerb, hasObjects, takesAny } = profile;
  // This as often takes back what was just said.
  if (kind === 'option' && lineOf(terms) === 'cancel that') return true;
  if (kind !== 'option' || !hasObjects) return false;
  const fits = (term: Term) =>
    isKnown(term) ||
    things.has(THING_SENSES.get(term.stem) ?? '') ||
    (takesAny && THING_SENSES.get(term.stem) === 'order');
  const isForeign = (object: Term[]) => {
    const head = object.findLast((term) => THING_SENSES.has(term.stem));
    if (head && !fits(head) && (namedForVerb || !object.some(fits))) return true;
    return (
      !taught && namedForVerb && !takesAny && object.some(isContent) && !object.some(fits) && !object.every(isPerson)
    );
  };
  return terms.some((_term, at) => verbs.has(verbAt(terms, at) ?? '') && isForeign(objectOf(terms, at)));
}

const IN_ORDER =
  /\b(?:(?:is|are|came|come|back|now|still) (?:on|back|fine|okay|working)|moving in)(?: again| now)?(?= ,|$)/;
const NEGATED = /\b(?:not|never|no longer) (?:(?:really|actually|even|been) )?(\w+)/g;

/** "My power is not out" and "the lights are on" have an example's words, and say its opposite. */
function saysOpposite({ terms, phrases, isKnown }: Naming, { acts }: Profile): boolean {
  const line = lineOf(terms);
  const taughtLines = phrases.map(lineOf);
  const denies = [...line.matchAll(NEGATED)].some(([words, word = '']) => {
    const term = terms.find((one) => one.word === word);
    const matters = TROUBLE.has(word) || word === 'off' || (acts && VERB_SENSES.has(stem(word)));
    return term && matters && isKnown(term) && !taughtLines.some((one) => one.includes(words));
  });
  const wellAgain =
    IN_ORDER.test(line) &&
    !/\b(?:not|no|when|if|whether)\b|^(?:is|are)\b/.test(line) &&
    taughtLines.some((one) => /\b(?:out|off|down)\b/.test(one)) &&
    !taughtLines.some((one) => IN_ORDER.test(one));
  return denies || wellAgain;
}

const PLACING = wordSet('at in for from');
const DONE_BY_OTHERS = new RegExp(
  String.raw`^${OPENERS}(?:you|they|someone|somebody)(?: guys| people| have| just)* (\w+)`,
);

/** Whether a word only says where, for whom or of what sort: "no power at home", "I need my teeth cleaned". */
function describes(terms: Term[], at: number, shared: Set<string>): boolean {
  const [before, term, next] = [terms[at - 1], terms[at], terms[at + 1]];
  if (terms.slice(Math.max(0, at - 2), at).some(({ word }) => PLACING.has(word))) return true;
  const modifies = next !== undefined && !next.article && shared.has(next.stem) && isRequesting(terms);
  return term?.article !== undefined && (modifies || before?.word === 'to');
}

/** A few examples cannot vouch for a sentence that has one word of theirs, and goes its own way with the rest. */
function restsOnOneWord({ terms, phrases, isKnown, taught, written }: Naming, profile: Profile): boolean {
  if (taught || written) return false;
  const { verbs, things, acts, takesAny } = profile;
  const shared = new Set(terms.filter((term) => !term.filler && isKnown(term)).map((term) => term.stem));
  const isOwnVerb = (_term: Term, at: number) => verbs.has(senseAt(terms, at) ?? '');
  const hasVerb = terms.some(isOwnVerb);
  const isOwnThing = (term: Term) => isKnown(term) || (hasVerb && things.has(THING_SENSES.get(term.stem) ?? ''));
  if (hasVerb && takesAny) return false;
  const foreign = terms.filter(
    (term, at) => isContent(term) && !isOwnThing(term) && !isOwnVerb(term, at) && !describes(terms, at, shared),
  );
  const strays = shared.size === 1 && foreign.length > 0;
  if (acts) {
    if (VERB_SENSES.has(stem(DONE_BY_OTHERS.exec(lineOf(terms))?.[1] ?? ''))) return true;
    const covers = phrases.some((phrase) => phrase.every((term) => term.filler || shared.has(term.stem)));
    const hasThing = terms.some((term, at) => !term.filler && !senseAt(terms, at) && isOwnThing(term));
    return strays || !(covers || (hasVerb && hasThing) || shared.size > 1);
  }
  // A topic also takes a question, or a complaint: that something did not happen, or of the trouble that it is for.
  const troubled = [terms, phrases.flat()].every((some) => some.some(({ word }) => TROUBLE.has(word)));
  const failed = /\b(?:has|have|did|does|will) not\b|\bnever\b/.test(lineOf(terms));
  return strays && !troubled && !failed && !isAsking(terms) && !/^\w+ (?:what|which)\b/.test(lineOf(terms));
}

const OWNS = /(?<!\b(?:can|could|may|shall) )\b(?:i|we) (?:have got|have|own) (?:an? |the |my |our )?V/;
const ELSEWHERE =
  /\b(?:(?:call|ask|phone|ring|check|check with|tell) (?:my|our|the)|(?:am|are) (?:at|in) (?:the|my)) V/;

/** A value's name may be an everyday word: "let me call my bank", "credit my account". */
function isOtherUse({ terms, focus, kind, written, echoes, isKnown }: Naming): boolean {
  if (kind !== 'value' || !written || !echoes) return false;
  const line = lineOf(withFocusAsV(terms, focus));
  const asks = (words: string) => words.split(' ').some((word) => echoes.has(stem(word)));
  const before = terms[focus.from - 1];
  return (
    (OWNS.test(line) && asks('will would like want need prefer') && !asks('have')) ||
    (ELSEWHERE.test(line) && !asks('who where call ask tell')) ||
    (/\bV (?:my|our) /.test(line) && !VERB_SENSES.has(stem(written[0] ?? '')) && !ACTIONS.has(written[0] ?? '')) ||
    (before?.word === 'new' && before.article === 'a' && !isKnown(before))
  );
}

const TELLS_WHO = new RegExp(`^${OPENERS}(?:(?:i am|we are) an? V$|(?:someone|somebody) (?:will|is|has|was)\\b)`);

/** An interrupt's word may only describe: "I'm a person", "repeat prescription". */
function onlyDescribes({ terms, focus, kind, isKnown }: Naming): boolean {
  if (kind !== 'interrupt') return false;
  const next = terms[focus.to];
  const compound = next && !next.article && !next.opensClause && isContent(next) && !isKnown(next);
  const line = lineOf(terms.map((term, at) => (at === focus.from && term.article ? { ...term, word: 'V' } : term)));
  return compound === true || TELLS_WHO.test(line);
}

/** Whether an utterance has a choice's words and says something else with them. */
export function mismatches(naming: Naming): boolean {
  const profile = profileOf(naming);
  const checks = [hasOtherVerb, hasOtherObject, saysOpposite, restsOnOneWord, isOtherUse, onlyDescribes];
  return checks.some((check) => check(naming, profile));
}

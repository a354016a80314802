import type { Term } from '../../../understanding/menu.js';
import type { Naming } from '../../../understanding/request.js';
import { wordSet } from '../../../understanding/tokens.js';
import { FUNCTION_WORDS } from './common-words.js';
import {
  ACTIONS,
  ACTIONS_OR_THINGS,
  ASKING,
  LIGHT,
  PEOPLE,
  THING_KINDS,
  TIME_WORDS,
  TROUBLE,
  VERB_KINDS,
} from './request-words.js';
import { isAsking, isRequesting, OPENERS, stem } from './requests.js';

const kindsOf = (table: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(table).flatMap(([kind, words]) => [...wordSet(words)].map((word) => [stem(word), kind])));
const VERBS = kindsOf(VERB_KINDS);
const THINGS = kindsOf(THING_KINDS);
const PERSON = new RegExp(`^(?:${PEOPLE})$`);
/** Verbs that a particle gives another sense. */
const PHRASAL = new Map(
  Object.entries({
    'turn on': 'begin',
    'switch on': 'begin',
    'move in': 'begin',
    'turn off': 'end',
    'switch off': 'end',
    'call off': 'end',
    'move out': 'end',
  }),
);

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
  return particles.map((one) => PHRASAL.get(`${term?.stem} ${one?.word}`)).find(Boolean) ?? VERBS.get(term?.stem ?? '');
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
function lessonOf({ phrases, name }: Naming) {
  const verbs = new Set(phrases.flatMap((terms) => terms.flatMap((_term, at) => senseAt(terms, at) ?? [])));
  const things = new Set(phrases.flat().flatMap((term) => THINGS.get(term.stem) ?? []));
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
type Lesson = ReturnType<typeof lessonOf>;

/** "Start service" is no way to say "stop service", nor "refund my payment" to say "make a payment". */
function hasOtherVerb({ terms, isKnown, written, kind, focus }: Naming, { verbs, namedForVerb }: Lesson): boolean {
  // Whatever is to be done about a topic that the caller names, its option is the place for it.
  if (written && !namedForVerb && kind !== 'value') return false;
  return terms.some((term, at) => {
    const sense = verbAt(terms, at);
    if (!sense) return false;
    const object = objectOf(terms, at);
    // "Stop the disconnect".
    if (namedForVerb && sense === 'end' && object.some((one) => VERBS.get(one.stem) === 'end')) return true;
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
function hasOtherObject({ terms, isKnown, taught, kind }: Naming, lesson: Lesson): boolean {
  const { verbs, things, namedForVerb, hasObjects, takesAny } = lesson;
  // This as often takes back what was just said.
  if (kind === 'option' && lineOf(terms) === 'cancel that') return true;
  if (kind !== 'option' || !hasObjects) return false;
  const fits = (term: Term) =>
    isKnown(term) || things.has(THINGS.get(term.stem) ?? '') || (takesAny && THINGS.get(term.stem) === 'order');
  const isForeign = (object: Term[]) => {
    const head = object.findLast((term) => THINGS.has(term.stem));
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
function saysOpposite({ terms, phrases, isKnown }: Naming, { acts }: Lesson): boolean {
  const line = lineOf(terms);
  const taughtLines = phrases.map(lineOf);
  const denies = [...line.matchAll(NEGATED)].some(([words, word = '']) => {
    const term = terms.find((one) => one.word === word);
    const matters = TROUBLE.has(word) || word === 'off' || (acts && VERBS.has(stem(word)));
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
function restsOnOneWord({ terms, phrases, isKnown, taught, written }: Naming, lesson: Lesson): boolean {
  if (taught || written) return false;
  const { verbs, things, acts, takesAny } = lesson;
  const shared = new Set(terms.filter((term) => !term.filler && isKnown(term)).map((term) => term.stem));
  const isOwnVerb = (_term: Term, at: number) => verbs.has(senseAt(terms, at) ?? '');
  const hasVerb = terms.some(isOwnVerb);
  const isOwnThing = (term: Term) => isKnown(term) || (hasVerb && things.has(THINGS.get(term.stem) ?? ''));
  if (hasVerb && takesAny) return false;
  const foreign = terms.filter(
    (term, at) => isContent(term) && !isOwnThing(term) && !isOwnVerb(term, at) && !describes(terms, at, shared),
  );
  const strays = shared.size === 1 && foreign.length > 0;
  if (acts) {
    if (VERBS.has(stem(DONE_BY_OTHERS.exec(lineOf(terms))?.[1] ?? ''))) return true;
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
  const line = lineOf(
    terms.flatMap((term, at) =>
      at > focus.from && at < focus.to ? [] : at === focus.from ? { ...term, word: 'V' } : term,
    ),
  );
  const asks = (words: string) => words.split(' ').some((word) => echoes.has(stem(word)));
  const before = terms[focus.from - 1];
  return (
    (OWNS.test(line) && asks('will would like want need prefer') && !asks('have')) ||
    (ELSEWHERE.test(line) && !asks('who where call ask tell')) ||
    (/\bV (?:my|our) /.test(line) && !VERBS.has(stem(written[0] ?? '')) && !ACTIONS.has(written[0] ?? '')) ||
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
  const lesson = lessonOf(naming);
  return (
    hasOtherVerb(naming, lesson) ||
    hasOtherObject(naming, lesson) ||
    saysOpposite(naming, lesson) ||
    restsOnOneWord(naming, lesson) ||
    isOtherUse(naming) ||
    onlyDescribes(naming)
  );
}

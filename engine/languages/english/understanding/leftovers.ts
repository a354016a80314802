import type { Naming } from '../../../understanding/request.js';
import { wordSet } from '../../../understanding/tokens.js';
import { isFiller } from './common-words.js';
import { ACTIONS, ASKING, HANDLING, HEADS, TAKING, THINGS, TROUBLE } from './request-words.js';
import { ACTION_STEMS, isPast, OPENERS, read, stem } from './requests.js';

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
  const inPhrase =
    phraseStart >= 0 &&
    lead.length - phraseStart <= PHRASE_WORDS &&
    !lead.slice(phraseStart).some((word) => VERBS.has(word) || word === 'to');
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
    const ordered =
      /^(?:my|our|me)$/.test(lead[at + 1] ?? '') &&
      (ACTION_STEMS.has(stem(word)) || HANDLING.has(word)) &&
      !isPast(word);
    const verb =
      requested &&
      /^(?:to|i|you|me|please)$/.test(lead[at - 1] ?? '') &&
      !/^(?:i|we)$/.test(at === 1 ? (lead[0] ?? '') : '');
    const failed = /^(?:not|cannot|never)$/.test(lead[at - 1] ?? '');
    return (described && (requested || troubled)) || ordered || verb || failed;
  });
  // "My booking" speaks of one that exists.
  const existing = sort === 'action' && inflected !== '' && /^(?:my|our|your|the|this|that)$/.test(lead.at(-1) ?? '');
  // "My phone book" is no verb.
  const misused =
    inPhrase &&
    inflected === '' &&
    ACTIONS.has(naming.written?.[0] ?? '') &&
    /^(?:my|our|a|your)$/.test(lead[phraseStart] ?? '');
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
    if (
      VERBS.has(word) &&
      !APPROVES.test(rest) &&
      !(sort === 'topic' && troubled) &&
      !tail.slice(at).every((one) => known.has(one))
    )
      return false;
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

import type { Question } from '../../../understanding/answer.js';
import { wordSet } from '../../../understanding/tokens.js';
import { anyOf } from './patterns.js';
import { ACTIONS, ACTIONS_OR_THINGS, VERB_KINDS } from './request-words.js';

/** What a yes or no question is after. The same words answer each kind differently. */
export interface Asking {
  /** It offers to do something: "Shall I book it?". */
  offers: boolean;
  /** It asks for leave, which "that's okay" gives: "May I text you?". */
  permits: boolean;
  /** What it offers alters something that the caller has, or takes it away: "Shall I cancel your visit?". */
  alters: boolean;
  removes: boolean;
  /** It asks what has happened: "Have you been here before?". */
  recalls: boolean;
  isVerb(word: string): boolean;
  /** Whether a word is another for the verb of taking away: "end" for "cancel". */
  isSynonym(word: string): boolean;
}

const ENDING = wordSet(VERB_KINDS.end);
const REMOVING = wordSet(`${VERB_KINDS.end} ${VERB_KINDS.undo} ${VERB_KINDS.lock} release`);
const CHANGING = wordSet(VERB_KINDS.change);
const OFFER =
  /\b(?:(?:shall|should|can|may) (?:i|we)|(?:would you like|do you (?:want|wish|need)|(?:are you )?(?:sure you want|ready)|^want)(?: (?:me|us))?(?: to)?)(?: go ahead and)? (?:(?:still|also|just) )?(\w+)/;

export function askingOf({ sentence, asks }: Question): Asking {
  const line = sentence.join(' ');
  const [offer = '', next = ''] = OFFER.exec(line) ?? [];
  const verb = /\b(?:i|we|to|and) (?:(?:still|also|just) )?\w+$/.test(offer) ? next : undefined;
  const deed = asks('keep') ? '' : (verb ?? sentence[0] ?? '');
  return {
    offers: offer !== '',
    permits: /^(?:can|may) (?:i|we) (?!help|get you|offer|interest)/.test(line.slice(line.indexOf(offer))),
    alters: REMOVING.has(deed) || CHANGING.has(deed),
    removes: REMOVING.has(deed),
    isSynonym: (word) => ENDING.has(deed) && ENDING.has(word),
    recalls: /^(?:have|did) you\b/.test(line),
    isVerb: (word) => word === verb || ((ACTIONS.has(word) || ACTIONS_OR_THINGS.has(word)) && asks(word)),
  };
}

/** In these, an echo of the question reads as `E`. */
const THING = '(?:(?:the|my|our|that|this|an?|some) )?(?:E|it|1)';
const KEEPS = anyOf(
  `(?<!(?:not|cannot|never)(?: \\w+){0,2} )(?:(?:i|we) (?:will|want to|would (?:like to|rather)) )?(?:keep|leave) (?:${THING}|that)(?: as it is| as is| alone)?`,
);
const WANTS = anyOf(
  `(?<!(?:not|cannot|never) )(?:(?:want|need|take|have|make|confirm|like|love|get) ${THING}|(?:will be|am|are) (?:there|going(?! to)|coming)|see you|continue|stay)`,
);
const HAS = anyOf(`(?:i|we) (?:already )?(?:have got|have|got) (?:${THING}|that|some)`);
const WAVES_AWAY =
  /^(?:(?:oh|well|um|uh|,) )*(?:(?:that|it) is (?:okay|alright|all right)|it is fine|you are (?:fine|okay|alright|all right|good))(?= [,.]|$| thanks?\b| though| i am)/;
const ACCEPTS =
  /^(?:(?:oh|well|um|uh|yes|yeah|,) )*(?:(?:please|you (?:can|may)|i (?:would|had) better|go on(?: then)?|(?:(?:i|we|you) )?(?:might|may) as well)(?: please)?)(?: \.)?$/;
const HAPPENED = /^(?:i|we) have (?:E|been)(?: (?:E|here|there|before))+/;
const HOW_OFTEN = anyOf(
  '(?:a (?:couple|few)(?: of)?|many|several|lots of|\\d+) times|once|twice|last (?:week|month|year)|(?:a (?:while|year|month)|(?:a few |\\d+ )?(?:years|months|weeks)) ago',
);
const FIRST_TIME = /(?<=^(?:no|nope)(?: ,)? )(?:(?:this|it) is )?(?:my )?(?:1th|E) (?:time|visit)/;

/** Puts a yes or a no in place of the phrases that are one only at this kind of question. */
export function inLightOf(line: string, { offers, permits, alters, recalls }: Asking): string {
  if (recalls) {
    const told = line.replace(HAPPENED, 'yes').replace(FIRST_TIME, 'please');
    return /^(?:yes|yeah|yep)\b/.test(told) ? told.replace(HOW_OFTEN, 'please') : told;
  }
  const kept = alters ? line.replace(KEEPS, 'nope') : line;
  if (!offers) return kept;
  const accepted = kept.replace(ACCEPTS, 'okay');
  return permits ? accepted : accepted.replace(WAVES_AWAY, kept === line ? 'not inclined' : 'please');
}

/** Whether the caller speaks as one who wants what they have: "I'll take the appointment", "I have insurance". */
export function wantsNoChange(line: string, heard: string[], { offers, removes, isVerb }: Asking): boolean {
  if (heard.some(isVerb) || (removes && heard.some((word) => REMOVING.has(word.replace(/l?ed$/, ''))))) return false;
  return (removes && line.search(WANTS) >= 0) || (offers && line.search(HAS) >= 0);
}

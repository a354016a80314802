import type { Expectation, Listen, Meaning, Target } from '../call/listening.js';
import { type Pick, pickExact, pickLoosely, sidesOf } from './choose.js';
import { narrow } from './list.js';
import { findMentions } from './mentions.js';
import { isListed, type Menu, menuOf, type Term } from './menu.js';
import { findNearPhrases } from './near-phrases.js';
import { isBackground } from './request.js';
import type { Said } from './said.js';
import { isWord } from './tokens.js';

export interface Hearing {
  listen: Listen;
  said: Said;
  terms: Term[];
  interrupts: Menu;
  now: number;
}

type Options = Extract<Expectation, { kind: 'option' }>;

const CHECK_IN: Meaning = { kind: 'check_in', why: { rung: 'check_in' } };

function meaningOf(kind: Target['kind'], { choices, sure, why }: Pick, { language }: Menu): Meaning {
  const [first] = choices;
  if (!first)
    return why.rung === 'refused' ? { kind: 'clarify', reply: language.menus.refused, why } : { kind: 'no_match', why };
  return sure
    ? { kind, name: first.name, why }
    : { kind: 'unsure', candidates: choices.map(({ name }) => ({ kind, name })), why };
}

export function exactly(kind: Target['kind'], terms: Term[], menu: Menu): Meaning | undefined {
  const pick = pickExact(terms, menu);
  return pick && meaningOf(kind, pick, menu);
}

/** What any stage makes of a whole utterance: an interrupt, or "hello?". */
export const aside = ({ said, terms, interrupts }: Hearing): Meaning | undefined =>
  exactly('interrupt', terms, interrupts) ??
  (said.language.isCheckIn(said.words.filter(isWord)) ? CHECK_IN : undefined);

export const looseInterrupt = ({ terms, interrupts: menu }: Hearing, keys: boolean): Meaning =>
  meaningOf('interrupt', pickLoosely(terms, { menu, kind: 'interrupt', keys }), menu);

/** A day or a time picks among a list's items. A bare number that is one item's key and another's hour is asked about. */
function readWhen(
  { said, terms, listen, now }: Hearing,
  menu: Menu,
  expect: Options,
  own: Meaning,
): Meaning | undefined {
  const narrowed = narrow(said, menu, expect, now, listen.timezone);
  const namesOption = findMentions(terms, menu, false).some(({ choice }) => !choice.name.startsWith('#'));
  if (!narrowed || (namesOption && own.kind !== 'no_match' && !(own.kind === 'option' && isListed(own))))
    return undefined;
  const { meaning, bare } = narrowed;
  if (!bare) return meaning;
  const byTime = meaning.kind === 'unsure' ? meaning.candidates : meaning.kind === 'option' ? [meaning] : [];
  if (own.kind !== 'option' || own.why.rung === 'description') return byTime.length > 0 ? meaning : undefined;
  const names = [...new Set([own, ...byTime].map(({ name }) => name))];
  // Once the caller has been told the keys of just these, the number is a key.
  const asked = names.length === expect.among?.length && names.every((name) => expect.among?.includes(name));
  if (names.length === 1 || asked) return own;
  return { kind: 'unsure', candidates: names.map((name) => ({ kind: 'option', name })), why: own.why };
}

/** A state's own option wins over an interrupt, unless the caller asked for both or only seemed to name the option. */
function beside(own: Meaning, interrupt: Meaning, hearing: Hearing, menu: Menu): Meaning {
  const { terms } = hearing;
  const [target] =
    interrupt.kind === 'unsure' ? interrupt.candidates : interrupt.kind === 'interrupt' ? [interrupt] : [];
  if (own.kind === 'no_match') return interrupt.kind === 'no_match' ? own : interrupt;
  if (!target) return own;
  const rival: Target = { kind: 'interrupt', name: target.name };
  // "Stop news" is nearly "stock news", and has "stop" in it.
  const likeness = own.why.rung === 'sound_alike' && findNearPhrases(terms, menu).every(({ score }) => score < 1);
  if (own.kind !== 'option') {
    const sure = interrupt.kind === 'interrupt';
    if (sure && (own.kind !== 'unsure' || likeness || isBackground(own.why.rung))) return interrupt;
    if (own.kind !== 'unsure' || !(sure || likeness)) return own;
    return { ...own, candidates: [...own.candidates.slice(0, 2), rival], why: { ...own.why, rung: 'several' } };
  }
  const both = sidesOf(terms, menu).some(
    (side) =>
      looseInterrupt({ ...hearing, terms: side }, false).kind === 'interrupt' &&
      pickLoosely(side, { menu, kind: 'option', keys: false }).choices.length === 0,
  );
  return likeness || both
    ? { kind: 'unsure', candidates: [{ kind: 'option', name: own.name }, rival], why: own.why }
    : own;
}

export function readOption(hearing: Hearing, expect: Options): Meaning {
  const { said, terms } = hearing;
  const menu = menuOf(expect.options, said.language);
  const whole = exactly('option', terms, menu) ?? aside(hearing);
  if (whole) return whole;
  const pick = pickLoosely(terms, { menu, kind: 'option', keys: true, thresholds: expect.thresholds });
  if (said.language.menus.stalls(terms, pick.mention?.written && pick.mention)) return CHECK_IN;
  const own = meaningOf('option', pick, menu);
  return beside(readWhen(hearing, menu, expect, own) ?? own, looseInterrupt(hearing, true), hearing, menu);
}

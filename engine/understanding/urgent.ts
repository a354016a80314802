import type { Listen, Meaning, Utterance } from '../call/listening.js';
import { type Language, languageOf } from '../languages/understanding.js';
import { LEAST_CONFIDENCE } from './confidence.js';
import { isBreak, isWord, type Span } from './language/words.js';
import { saidOf } from './said.js';

type Interrupt = Listen['interrupts'][number];

/** Words that may be passed over between two words of a phrase. */
const MAX_GAP = 5;
/** A denial is this close to what it denies. */
const NEARBY_WORDS = 12;

function wordsIn(text: string, language: Language): string[] {
  const words = saidOf(text, language).words.filter((word) => isWord(word) || isBreak(word));
  return language.urgent.rewrites.reduce((line, [from, to]) => line.replace(from, to), words.join(' ')).split(' ');
}

const isCeasing = (words: string[], at: number, { urgent }: Language): boolean =>
  urgent.ceasing.has(words[at] ?? '') && urgent.negators.has(words[at + 1] ?? '');

type Phrase = ReturnType<typeof phraseOf>;

function phraseOf(text: string, isName: boolean, language: Language) {
  const { opening, between, negators } = language.urgent;
  const all = wordsIn(text, language).filter((word, at, words) => isWord(word) && !isCeasing(words, at, language));
  const start = all.findIndex((word) => !opening.has(word) && !between.has(word));
  const core = all.slice(Math.max(0, start)).filter((word) => !between.has(word));
  // One word of "I fell" or "so much blood" would be found in too much else.
  const words = core.length > 1 ? core : all.filter((word) => all.length === 1 || !language.common.articles.has(word));
  const negative = words.some((word) => negators.has(word));
  return {
    stems: words.map(language.menus.stem),
    /** It holds its own negation, so another one nearby does not deny it. */
    negative,
    /** A negative phrase's stems without the negation. */
    opposite: negative ? words.filter((word) => !negators.has(word)).map(language.menus.stem) : [],
    /** It is the interrupt's name, which the author did not choose as a warning sign. */
    isName,
    /** Its words tell something even when others stand between them. */
    telling: core.length > 1,
  };
}

const phrases = new WeakMap<Interrupt, Phrase[]>();

function phrasesOf(interrupt: Interrupt, language: Language): Phrase[] {
  const known =
    phrases.get(interrupt) ??
    [
      ...[...interrupt.aliases, ...interrupt.examples].map((text) => phraseOf(text, false, language)),
      phraseOf(interrupt.name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'), true, language),
    ].filter(({ stems }) => stems.length > 0);
  phrases.set(interrupt, known);
  return known;
}

/** Each place where `wanted` stands in order, with only skippable words between. */
function placesOf(wanted: string[], stems: string[], skippable: (at: number) => boolean, leastGap = 0): Span[] {
  return stems.flatMap((first, from) => {
    if (first !== wanted[0]) return [];
    let to = from + 1;
    for (const stem of wanted.slice(1)) {
      const limit = to + MAX_GAP;
      while (stems[to] !== stem && to < limit && skippable(to)) to++;
      if (stems[to++] !== stem) return [];
    }
    return to - from >= wanted.length + leastGap ? [{ from, to }] : [];
  });
}

/** `urgent` acts. The others are asked about: the words were denied, or others stood among them. */
type Rung = 'urgent' | 'urgent_negated' | 'urgent_scattered';

/** Each urgent interrupt that the text names. */
function urgentWordsIn(text: string, interrupts: Interrupt[], language: Language): { name: string; rung: Rung }[] {
  const { between, linking, deniedBefore, deniedAfter, affirmedAfter } = language.urgent;
  const words = wordsIn(text, language);
  const stems = words.map(language.menus.stem);
  const isMeant = ({ negative, isName }: Phrase, { from, to }: Span): boolean => {
    const next = words[to] ?? '';
    // "My emergency contact".
    if (isName && from > 0 && isWord(next) && !language.common.isFiller(next)) return false;
    // A breathless "I can't... breathe" is meant, and "no I can't, breathing is fine" may not be.
    if (negative && isWord(next) && words.slice(from, to).some(isBreak)) return false;
    const after = words.slice(to, to + NEARBY_WORDS).join(' ');
    if (negative || affirmedAfter.test(after)) return true;
    return (
      !deniedBefore.test(words.slice(Math.max(0, from - NEARBY_WORDS), from).join(' ')) && !deniedAfter.test(after)
    );
  };
  const rungsOf = (phrase: Phrase): Rung[] => {
    const orders = (skippable: (at: number) => boolean, turned: (at: number) => boolean) => [
      ...placesOf(phrase.stems, stems, skippable),
      ...(phrase.stems.length === 2 && !phrase.negative ? placesOf(phrase.stems.toReversed(), stems, turned, 1) : []),
    ];
    const places = orders(
      (at) => between.has(words[at] ?? '') || isBreak(words[at] ?? '') || isCeasing(words, at, language),
      (at) => linking.has(words[at] ?? ''),
    );
    if (places.length > 0) return places.map((place) => (isMeant(phrase, place) ? 'urgent' : 'urgent_negated'));
    // "I can't catch my breath", "chest and arm pain".
    const inClause = (at: number) => isWord(words[at] ?? '');
    return phrase.telling && orders(inClause, inClause).some((place) => isMeant(phrase, place))
      ? ['urgent_scattered']
      : [];
  };
  return interrupts.flatMap((interrupt) => {
    const rungs = phrasesOf(interrupt, language).flatMap(rungsOf);
    const rung = rungs.includes('urgent') ? 'urgent' : rungs[0];
    return rung ? [{ name: interrupt.name, rung }] : [];
  });
}

/**
 * The urgent interrupt that an utterance names anywhere, in any of its readings: as `interrupt`, or as `unsure` when it
 * is denied, scattered or hardly heard. Cheap enough for every interim transcript.
 */
export function hearUrgent(listen: Listen, { text, alternatives = [], confidence }: Utterance): Meaning | undefined {
  const interrupts = listen.interrupts.filter(({ urgent }) => urgent);
  if (interrupts.length === 0) return undefined;
  const language = languageOf(listen.language);
  const all = [text, ...alternatives].flatMap((reading) => urgentWordsIn(reading, interrupts, language));
  // A reading that lost the "no" does not undo a better one's denial.
  const denied = (name: string, at: number) =>
    all.slice(0, at).some((one) => one.name === name && one.rung === 'urgent_negated');
  const best = all.find(({ name, rung }, at) => rung === 'urgent' && !denied(name, at)) ?? all[0];
  if (!best) return undefined;
  const target = { kind: 'interrupt', name: best.name } as const;
  const rung = best.rung === 'urgent' && (confidence ?? 1) < LEAST_CONFIDENCE ? 'urgent_faint' : best.rung;
  return rung === 'urgent' ? { ...target, why: { rung } } : { kind: 'unsure', candidates: [target], why: { rung } };
}

/**
 * Checks what the ordinary ladder made of words that `hearUrgent` passed over. "I can breathe" is very like an alias and
 * means the opposite, but a recogniser may have lost the negation, so it is asked about.
 */
export function doubtOpposite(listen: Listen, text: string, meaning: Meaning): Meaning {
  if (meaning.kind !== 'interrupt') return meaning;
  const interrupt = listen.interrupts.find(({ name, urgent }) => urgent && name === meaning.name);
  if (!interrupt) return meaning;
  const language = languageOf(listen.language);
  const words = wordsIn(text, language);
  const stems = words.map(language.menus.stem);
  const opposed =
    !words.some((word) => language.urgent.negators.has(word)) &&
    phrasesOf(interrupt, language).some(({ opposite }) => opposite.some((stem) => stems.includes(stem)));
  const candidates = [{ kind: 'interrupt', name: meaning.name } as const];
  return opposed ? { kind: 'unsure', candidates, why: { rung: 'urgent_negated' } } : meaning;
}

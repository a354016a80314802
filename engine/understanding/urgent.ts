import type { Listen, Meaning, Utterance } from '../listening.js';
import { LEAST_CONFIDENCE } from './confidence.js';
import { type Language, languageOf } from './language/language.js';
import { saidOf } from './said.js';
import { isBreak, isWord, type Span } from './tokens.js';

/** A language's rules for finding urgent words. Patterns are over words joined by single spaces. */
export interface UrgentGrammar {
  /** Bring the ways of saying one thing to one wording: "can't", "unable to". */
  rewrites: [RegExp, string][];
  /** Words that open a phrase and are no part of its meaning, since the caller may speak for someone else. */
  opening: ReadonlySet<string>;
  /** Words that may stand inside a phrase: "can't really breathe". */
  between: ReadonlySet<string>;
  /** Words that may join a phrase's two words the other way round: "pain in my chest". */
  linking: ReadonlySet<string>;
  negators: ReadonlySet<string>;
  /** Tried on what comes before a phrase, and on what follows it. */
  deniedBefore: RegExp;
  deniedAfter: RegExp;
  /** Undoes a denial: "never had chest pain like this". */
  affirmedAfter: RegExp;
}

type Interrupt = Listen['interrupts'][number];

interface Phrase {
  stems: string[];
  /** It holds its own negation, so another one nearby does not deny it. */
  negative: boolean;
  /** It is the interrupt's name, which the author did not choose as a warning sign. */
  isName: boolean;
}

/** Words that may be passed over between two words of a phrase. */
const MAX_GAP = 4;
/** A denial is this close to what it denies. */
const NEARBY_WORDS = 12;

function wordsIn(text: string, language: Language): string[] {
  const words = saidOf(text, language).words.filter((word) => isWord(word) || isBreak(word));
  return language.urgent.rewrites.reduce((line, [from, to]) => line.replace(from, to), words.join(' ')).split(' ');
}

function phraseOf(text: string, isName: boolean, language: Language): Phrase {
  const { opening, between, negators } = language.urgent;
  const all = wordsIn(text, language).filter(isWord);
  const start = all.findIndex((word) => !opening.has(word) && !between.has(word));
  const core = all.slice(Math.max(0, start)).filter((word) => !between.has(word));
  // One word of "I fell" or "so much blood" would be found in too much else.
  const words = core.length > 1 ? core : all.filter((word) => all.length === 1 || !language.common.articles.has(word));
  return { stems: words.map(language.grammar.stem), negative: words.some((word) => negators.has(word)), isName };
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

/** For each urgent interrupt that the text names: whether it is plainly meant. */
function urgentWordsIn(text: string, interrupts: Interrupt[], language: Language): { name: string; sure: boolean }[] {
  const { between, linking, deniedBefore, deniedAfter, affirmedAfter } = language.urgent;
  const words = wordsIn(text, language);
  const stems = words.map(language.grammar.stem);
  const isMeant = ({ negative, isName }: Phrase, { from, to }: Span): boolean => {
    const next = words[to] ?? '';
    // "My emergency contact".
    if (isName && from > 0 && isWord(next) && !language.common.isFiller(next)) return false;
    const after = words.slice(to, to + NEARBY_WORDS).join(' ');
    if (negative || affirmedAfter.test(after)) return true;
    return (
      !deniedBefore.test(words.slice(Math.max(0, from - NEARBY_WORDS), from).join(' ')) && !deniedAfter.test(after)
    );
  };
  return interrupts.flatMap((interrupt) => {
    const meant = phrasesOf(interrupt, language).flatMap((phrase) => {
      const inside = (at: number) => between.has(words[at] ?? '') || (!phrase.negative && isBreak(words[at] ?? ''));
      const turned =
        phrase.stems.length === 2 && !phrase.negative
          ? placesOf(phrase.stems.toReversed(), stems, (at) => linking.has(words[at] ?? ''), 1)
          : [];
      return [...placesOf(phrase.stems, stems, inside), ...turned].map((place) => isMeant(phrase, place));
    });
    return meant.length > 0 ? [{ name: interrupt.name, sure: meant.includes(true) }] : [];
  });
}

/**
 * The urgent interrupt that an utterance names anywhere, in any of its readings: as `interrupt`, or as `unsure` when it
 * is denied or hardly heard. Cheap enough for every interim transcript.
 */
export function hearUrgent(listen: Listen, { text, alternatives = [], confidence }: Utterance): Meaning | undefined {
  const interrupts = listen.interrupts.filter(({ urgent }) => urgent);
  if (interrupts.length === 0) return undefined;
  const language = languageOf(listen.language);
  // The best reading that has the words decides, so that one which lost the "no" does not undo a denial.
  const found = [text, ...alternatives]
    .flatMap((reading) => urgentWordsIn(reading, interrupts, language))
    .filter((one, at, all) => all.findIndex(({ name }) => name === one.name) === at);
  const best = found.find(({ sure }) => sure) ?? found[0];
  if (!best) return undefined;
  const target = { kind: 'interrupt', name: best.name } as const;
  if (best.sure && (confidence ?? 1) >= LEAST_CONFIDENCE) return { ...target, why: { rung: 'urgent' } };
  return { kind: 'unsure', candidates: [target], why: { rung: best.sure ? 'urgent_faint' : 'urgent_negated' } };
}

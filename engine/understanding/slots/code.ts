import { type CodeShape, fitsPlace, isCode } from '../../values/code.js';
import { asWritten, isLetter, spanOf } from '../language/words.js';
import { firstSpoken, isSpokenAt, type Said } from '../said.js';
import { type Characters, type Dictated, dictated, isArticle, isVague, wordsUsed } from './characters.js';
import type { Reading, Setting } from './reading.js';

/** "Oh" where either would fit: it is taken to be like its neighbours. Only a written O among letters is no guess. */
function settleZero(said: Said, run: Characters[], at: number): { character: string; unsure: boolean } {
  const isSettled = (one: Characters) => one.heard !== 'zero';
  const neighbours = [run.slice(0, at).findLast(isSettled)?.text.at(-1), run.slice(at).find(isSettled)?.text[0]];
  const digits = neighbours.filter((character) => /\d/.test(character ?? '')).length;
  const letters = neighbours.filter((character) => /[A-Z]/.test(character ?? '')).length;
  const writtenAsLetter = isLetter(said.words[run[at]?.from ?? -1]);
  if (digits === 0) return { character: 'O', unsure: letters === 0 || !writtenAsLetter };
  return { character: writtenAsLetter && letters > 0 ? 'O' : '0', unsure: true };
}

/** The run's characters, with each that the pattern rules out replaced by its sound-alike. */
export function fitted(said: Said, run: Characters[], shape: CodeShape): Dictated {
  const { soundAlikes } = said.language.dictation.digits;
  let [text, unsure] = ['', false];
  for (const [at, { text: characters, heard, doubtful, from }] of run.entries()) {
    // A word among the characters is a guess, and so are letters run together, unless a pattern bears them out.
    const isWord =
      heard === 'word' && characters.length > 1 && !(shape.pattern && asWritten(said, from) === characters);
    unsure ||=
      isWord ||
      isArticle(said, from) ||
      (doubtful === true && !(heard === 'plain' && shape.pattern && characters.length > 1));
    for (const character of characters) {
      const alike = heard === 'certain' ? undefined : soundAlikes.get(character);
      const [own, other] = [character, alike ?? ''].map((one) => fitsPlace(shape, text.length, one));
      if (heard === 'zero' && own && other) {
        const settled = settleZero(said, run, at);
        text += settled.character;
        unsure ||= settled.unsure;
      } else if (!own && other && alike) {
        text += alike;
        // Where the likeness runs only one way, it is a weaker one.
        unsure ||= soundAlikes.get(alike) !== character;
      } else text += character;
    }
  }
  return { text, spans: [spanOf(run)], unsure };
}

/** "And" may be an N, and "Z zulu" two letters. A fixed length shows whether one is missing, and else a read-back. */
function withMissing(said: Said, run: Characters[], shape: CodeShape): Dictated[] {
  const { misheard } = said.language.dictation.digits;
  const filled = run.flatMap((one, at): Characters[] => {
    const repeated = one.to === one.from + 2 && one.heard === 'certain' && isLetter(said.words[one.from]);
    if (repeated) return [one, one];
    const text = run[at + 1]?.from === one.to + 1 ? misheard.get(said.words[one.to] ?? '') : undefined;
    return text ? [one, { text, heard: 'word', from: one.to, to: one.to + 1, doubtful: true }] : [one];
  });
  const plain = fitted(said, run, shape);
  if (filled.length === run.length) return [plain];
  const other = fitted(said, filled, shape);
  return [
    { ...plain, unsure: plain.unsure || (shape.minLength < shape.maxLength && isCode(shape, other.text)) },
    other,
  ];
}

type Edge = 'character' | 'likelier_character' | 'likelier_word' | 'word';

/** What the first or last of a run is, given the word at `outer`, just outside it: "it's a B 4" or "A B 4". */
function edgeOf(said: Said, one: Characters | undefined, outer: number): Edge {
  if (!one || !isVague(one)) return 'character';
  if (one.text.length > 1) return 'word';
  const [word, written] = [said.words[one.from], asWritten(said, one.from)];
  const inSentence = isSpokenAt(said, outer);
  const leads = outer < one.from;
  if (one.heard === 'zero')
    return !leads || isLetter(word) ? 'character' : said.words[one.to] === ',' ? 'likelier_word' : 'likelier_character';
  if (!isLetter(word)) return inSentence ? 'likelier_word' : 'likelier_character';
  if (!inSentence || (leads && written !== word)) return 'character';
  if (!leads) return 'likelier_word';
  return /\b[B-HJ-Z]{1,4}(\b|\d)/.test(said.text) ? 'word' : 'likelier_character';
}

/** With and without each doubtful end. An end that could go either way is read back, unless only one way fits. */
function waysToTake(said: Said, run: Characters[], shape: CodeShape): Dictated[] {
  const { from, to } = spanOf(run);
  const alone = firstSpoken(said, (at) => at < from || at >= to) < 0;
  const telling = run.filter((one) => !isVague(one) && !one.doubtful);
  const spelled = alone && !said.words.includes(';') && run.every((one) => one.text.length === 1 || one.doubtful);
  if (telling.length === 0 && !spelled) return [];
  const edges = [edgeOf(said, run[0], from - 1), edgeOf(said, run.at(-1), to)];
  const [heads = [], tails = []] = edges.map((edge) =>
    edge === 'character' ? [0] : edge === 'likelier_character' ? [0, 1] : [1, 0],
  );
  const ways = heads
    .flatMap((head) => tails.map((tail) => run.slice(head, run.length - tail)))
    .filter((part) => part.length > 0)
    .flatMap((part) => withMissing(said, part, shape));
  const fitting = ways.filter(({ text }) => isCode(shape, text));
  const open = fitting.length > 1 && edges.some((edge) => edge.startsWith('likelier'));
  if (open) return fitting.map((way) => ({ ...way, unsure: true }));
  // Short words may stand on either side, as in "Dana Marr, code B472".
  const isFirm = (one: Characters) => one.text.length === 1 || (!isVague(one) && !one.doubtful);
  const core = run.slice(Math.max(0, run.findIndex(isFirm)), run.findLastIndex(isFirm) + 1);
  return core.length > 0 && core.length < run.length - 1 ? [...ways, fitted(said, core, shape)] : ways;
}

export function readCode(said: Said, setting: Setting, shape: CodeShape): Reading | undefined {
  const { pattern, minLength, maxLength } = shape;
  const fits = (text: string) => isCode(shape, text);
  const joins = setting.asked && !setting.shared;
  const found = dictated(said, { withLetters: true, joins, fits, ways: (part, run) => waysToTake(part, run, shape) });
  if (!found) return undefined;
  const { text, unsure, restarted } = found;
  // Only its form announces a code that nobody asked for.
  if (!setting.asked && !(pattern && fits(text) && /\d/.test(text) && /[A-Z]/.test(text))) return undefined;
  const used = { ...wordsUsed(said, found), unfinished: restarted || text.length < maxLength };
  if (fits(text)) return { value: text, unsure, ...used };
  const { wrongForm, wrongLength } = said.language.dictation.digits;
  const formless = !pattern || /^X+$/.test(pattern);
  return { reason: formless ? wrongLength(text.length, minLength, maxLength, 'code') : wrongForm(pattern), ...used };
}

import type { Ahead, Expectation, Listen, Meaning } from '../call/listening.js';
import { canonicalJson } from '../json.js';
import { entryOf, isKeyed, MAX_ENTRY_CHARACTERS, readEntry, type SlotExpectation, withDoubt } from './collect.js';
import { languageOf } from './language/language.js';
import { type Said, saidOf } from './said.js';
import { characterRuns, isVague, textOf } from './slots/characters.js';
import { isWord } from './tokens.js';

/** Starts an entry that is to be read back whatever is added to it, since its order is in doubt. */
const READ_BACK = '¿';

function toReadBack(meaning: Meaning): Meaning {
  if (meaning.kind === 'values') return { ...meaning, unsure: true };
  return meaning.kind === 'partial' && meaning.entry
    ? { ...meaning, entry: READ_BACK + meaning.entry.replace(READ_BACK, '') }
    : meaning;
}

/** Reads an input without the mark of an entry that is to be read back, and carries the mark on. */
export function keepingReadBack(listen: Listen, read: (listen: Listen) => Meaning): Meaning {
  const { expect } = listen;
  if (expect.kind !== 'slot' || !expect.entry?.startsWith(READ_BACK)) return read(listen);
  return toReadBack(read({ ...listen, expect: { ...expect, entry: expect.entry.slice(READ_BACK.length) } }));
}

/** An entry that the caller has stopped adding to. It is read back if their last words were no part of it. */
function endEntry(listen: Listen, expect: SlotExpectation, now: number): Meaning | undefined {
  const { entry, doubted } = entryOf(expect);
  const meaning = readEntry(listen, expect, { entry, final: true }, now);
  return doubted && meaning?.kind === 'values' ? { ...meaning, unsure: true } : meaning;
}

/** A pause ends an entry. An interrupt's key, pressed alone, is that interrupt unless it is a value. */
export function readPause(listen: Listen, expect: SlotExpectation, now: number): Meaning | undefined {
  const { entry } = entryOf(expect);
  const ended = entry ? endEntry(listen, expect, now) : undefined;
  const name = listen.interrupts.find(({ key }) => key === entry)?.name;
  if (name === undefined) return ended;
  return ended?.kind === 'values' ? { ...ended, orInterrupt: name } : { kind: 'interrupt', name, why: { rung: 'key' } };
}

/** A correction that could be longer, but is a value already, is not waited for: it will be read back anyway. */
export function asItStands(listen: Listen, expect: Expectation, meaning: Meaning, now: number): Meaning {
  if (meaning.kind !== 'partial' || expect.kind !== 'slot' || !meaning.entry) return meaning;
  const ended = endEntry(listen, { ...expect, entry: meaning.entry }, now);
  return ended?.kind === 'values' ? ended : meaning;
}

const outcomeOf = (meaning: Meaning | undefined): string =>
  canonicalJson(meaning?.kind === 'values' ? meaning.values : meaning?.kind === 'invalid' ? meaning.reason : null);

/** Words that follow an unfinished entry. `afresh` is what they mean by themselves. Undefined if they add nothing. */
export function continueEntry(
  listen: Listen,
  expect: SlotExpectation,
  said: Said,
  afresh: Meaning | undefined,
  now: number,
): Meaning | undefined {
  const { finished, restart, startAgain } = said.language.dictation;
  const { slot, shape } = expect.asked;
  const { entry, doubted } = entryOf(expect);
  const read = (text: string, final = false) => readEntry(listen, expect, { entry: text, final }, now);
  const line = said.words.filter(isWord).join(' ');
  if (finished.test(line)) return read(entry, true);
  if (restart.test(line)) return { kind: 'invalid', slot, reason: startAgain, why: { rung: 'restart' } };
  if (afresh?.kind === 'check_in') return afresh;
  if (afresh?.kind === 'clarify') return isKeyed(entry) ? undefined : afresh;

  const whole = `${entry} ${said.text} `;
  if (!afresh) {
    // Half a date or an email address may grow by a word and still be no value.
    const grows =
      (shape.type === 'date' || shape.type === 'email') &&
      !said.words.every((word) => !isWord(word) || said.language.common.hesitations.has(word));
    if (isKeyed(entry) || (!grows && outcomeOf(read(whole, true)) === outcomeOf(read(entry, true)))) return undefined;
  }
  const continued = read(whole);
  // A caller who stops half way often starts again from the top. With no fixed length, only a read-back can tell.
  if (continued?.kind === 'invalid' && afresh?.kind === 'values') return afresh;
  const anyLength = 'minLength' in shape && shape.minLength < shape.maxLength;
  if (!doubted || !anyLength) return continued;
  if (continued?.kind === 'partial') return { ...continued, entry: withDoubt(continued.entry) };
  return continued?.kind === 'values' ? { ...continued, unsure: true } : continued;
}

/** Dictated words that were recognised after the keys that followed them. Undefined if they dictate nothing. */
export function readAhead(listen: Listen, text: string, { keys, overlaps }: Ahead, now: number): Meaning | undefined {
  const { expect } = listen;
  if (expect.kind !== 'slot' || text.length > MAX_ENTRY_CHARACTERS) return undefined;
  const { type } = expect.asked.shape;
  const { entry, doubted } = entryOf(expect);
  const tail = new RegExp(String.raw`(?:[\d*] *){${keys}}$`).exec(entry);
  const runs = characterRuns(saidOf(text, languageOf(listen.language)), type === 'code');
  const spoken = textOf(runs.filter((run) => !run.every(isVague)).flat());
  if (!tail || !spoken) return undefined;
  const keyed = tail[0].replaceAll(' ', '');
  // The caller may have keyed what they had just said, and a spoken amount has no digits to add to.
  const follows = /^(digits|phone|code|date)$/.test(type) && !keyed.startsWith(spoken) && !spoken.startsWith(keyed);
  const whole = `${entry.slice(0, tail.index)} ${text} ${keyed} `;
  const meaning = follows ? readEntry(listen, expect, { entry: whole, final: false }, now) : undefined;
  if (meaning?.kind === 'values' || meaning?.kind === 'partial')
    return doubted || overlaps ? toReadBack(meaning) : meaning;
  return toReadBack({ kind: 'partial', entry, why: { rung: 'ahead' } });
}

/** A stall, a filler or a stray word in the middle of an entry leaves the entry as it was. */
export function keepEntry(expect: SlotExpectation, said: Said, meaning: Meaning): Meaning {
  const { entry } = expect;
  const { why } = meaning;
  if (!entry) return meaning;
  if (meaning.kind === 'check_in') return { kind: 'partial', entry: withDoubt(entry), stalled: true, why };
  if (meaning.kind !== 'no_match' && meaning.kind !== 'unsure') return meaning;
  const { hesitations, courtesies } = said.language.common;
  const filler = said.words.every((word) => !isWord(word) || hesitations.has(word) || courtesies.has(word));
  return { kind: 'partial', entry: filler ? entry : withDoubt(entry), why };
}

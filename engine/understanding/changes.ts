import type { FormSlot, Listen, Meaning, SlotQuestion } from '../call/listening.js';
import { canonicalJson, type Json } from '../json.js';
import { localTime } from '../time/local-time.js';
import { correctionIn, MAX_CHARACTERS, readAmendment } from './amend.js';
import { readEntry } from './collect.js';
import { languageOf } from './language/language.js';
import { type Said, saidOf, wordsOf } from './said.js';
import { dayOf, isoDate, weekdayInWeek } from './slots/calendar.js';
import { readSlots } from './slots/read-slot.js';
import { matchesOf } from './slots/spelling.js';
import { isWord } from './tokens.js';

type Values = Record<string, Json>;

const why = { rung: 'change' };
/** Stands for the asked slot at a review, where each value must announce itself. */
const NO_SLOT: SlotQuestion = { slot: '', label: '', shape: { type: 'enum', values: [] }, sensitive: false };

/** A text or a yes cannot be told from a remark on it, and a secret is taken only at its own question. */
const mayChange = ({ asked: { shape, sensitive } }: FormSlot): boolean =>
  !sensitive && shape.type !== 'text' && shape.type !== 'yes_no';

/** The slots that the words name, each with the place of its label's last word. */
function labelsIn({ words, language }: Said, slots: FormSlot[]): { slot: FormSlot; at: number }[] {
  const labels = slots.map(({ asked }) => wordsOf(`${asked.label} ${asked.slot}`, language));
  const isOwn = (word: string) =>
    word.length > 1 &&
    word !== language.grammar.vagueLabel &&
    !language.common.functionWords.has(word) &&
    labels.filter((label) => label.includes(word)).length === 1;
  return slots.flatMap((slot, index) => {
    const at = words.findLastIndex((word) => labels[index]?.includes(word) && isOwn(word));
    return at < 0 ? [] : { slot, at };
  });
}

function textAfter({ text, tokens, language }: Said, label: number): string {
  const rest = saidOf(text.slice(tokens[label]?.to), language);
  const [link] = matchesOf(rest, language.dictation.corrections.afterLabel);
  return rest.text.slice(rest.tokens[link?.to ?? 0]?.from ?? rest.text.length);
}

/** What some words make of one slot, if they are known to be about it. With `whole`, they may replace all of it. */
function valueFor(listen: Listen, { asked, held }: FormSlot, text: string, whole: boolean, now: number): Values {
  const expect = { kind: 'slot' as const, asked, others: [], held };
  const amended = readAmendment(listen, expect, text, now);
  const meaning = amended ?? (whole ? readEntry(listen, expect, { entry: `${text} `, final: true }, now) : undefined);
  if (meaning?.kind !== 'values' || meaning.why.rung === 'unexplained') return {};
  // Nearly any remark passes for a doubtful name, or for one of a single word.
  const remark = asked.shape.type === 'name' && (meaning.unsure || !String(meaning.values[asked.slot]).includes(' '));
  return remark && !amended ? {} : meaning.values;
}

function announced({ language, timezone }: Listen, said: Said, asked: SlotQuestion, slots: FormSlot[], now: number) {
  const others = slots.map((slot) => slot.asked);
  const values: Values = {};
  for (const [question, reading] of readSlots(said, asked, others, { language, timezone, now, keyed: false }))
    if (question !== asked && 'value' in reading && !reading.unexplained) values[question.slot] = reading.value;
  return values;
}

const changed = (values: Values, slots: FormSlot[]): Values =>
  Object.fromEntries(
    slots
      .filter((slot) => mayChange(slot) && Object.hasOwn(values, slot.asked.slot))
      .map(({ asked: { slot }, held }) => ({ slot, held, value: values[slot] ?? null }))
      .filter(({ held, value }) => canonicalJson(value) !== canonicalJson(held))
      .map(({ slot, value }) => [slot, value]),
  );

const meaningOf = (values: Values): Meaning | undefined =>
  Object.keys(values).length > 0 ? { kind: 'values', values, unsure: true, why } : undefined;

/** At a review, words with no label change the one slot that they could be about. */
function readUnlabelled(listen: Listen, said: Said, form: FormSlot[], now: number): Meaning | undefined {
  if (said.language.dictation.corrections.ordinal.test(said.words.filter(isWord).join(' '))) return undefined;
  const open = form.filter(mayChange);
  const each = (read: (slot: FormSlot) => Values) =>
    open.map((slot) => changed(read(slot), form)).filter((values) => Object.keys(values).length > 0);
  const mended = each((slot) => valueFor(listen, slot, said.text, false, now));
  if (mended.length === 1) return meaningOf(mended[0] ?? {});
  const together = meaningOf(changed(announced(listen, said, NO_SLOT, form, now), form));
  if (together && mended.length === 0) return together;
  const [only, second] = each((slot) => valueFor(listen, slot, said.text, true, now));
  const isSecret = (slot: FormSlot) =>
    slot.asked.sensitive && slot.asked.slot in valueFor(listen, slot, said.text, true, now);
  // Whatever came before it, a new value is no yes.
  return second || mended.length > 1 || (only && form.some(isSecret))
    ? { kind: 'answer', yes: false, why }
    : meaningOf(only ?? {});
}

function changesIn(listen: Listen, text: string, own: Meaning, now: number): Meaning | undefined {
  const { expect } = listen;
  const form = 'form' in expect ? expect.form : undefined;
  if (!form) return undefined;
  const read = expect.kind === 'yes_no' && expect.otherwise.kind === 'slot' ? expect.otherwise.asked : undefined;
  if (read?.shape.type === 'text') return undefined;
  const others = form.filter(({ asked }) => asked.slot !== read?.slot);
  const said = correctionIn(text, languageOf(listen.language));
  const [label, another] = labelsIn(said, form);
  const labelled = label && !another && others.includes(label.slot) ? label : undefined;
  const values = changed(announced(listen, said, read ?? NO_SLOT, others, now), others);
  if (labelled && Object.keys(values).every((slot) => slot === labelled.slot.asked.slot)) {
    const given = {
      ...valueFor(listen, labelled.slot, textAfter(said, labelled.at), true, now),
      ...valueFor(listen, labelled.slot, said.text, false, now),
    };
    const meaning = meaningOf(changed({ ...values, ...given }, others));
    if (meaning) return meaning;
  }
  if (!read && label) return meaningOf(values);
  // "Two" picks the second slot, where they have keys.
  if (!read) return own.kind === 'option' ? undefined : readUnlabelled(listen, said, form, now);
  return meaningOf(values) && meaningOf({ ...(own.kind === 'values' && own.values), ...values });
}

/**
 * New values for a form's slots, given at its review or at the read-back of another slot. `own` is what the words mean
 * for the question itself.
 */
export function readChanges(listen: Listen, text: string, own: Meaning, now: number): Meaning | undefined {
  if (!('form' in listen.expect) || text.length > MAX_CHARACTERS) return undefined;
  const said = saidOf(text, languageOf(listen.language));
  // "Friday is fine, but make it four."
  const rider = matchesOf(said, said.language.dictation.corrections.rider).at(-1);
  const rest = rider && text.slice(said.tokens[rider.to]?.from);
  return changesIn(listen, text, own, now) ?? (rest ? changesIn(listen, rest, own, now) : undefined);
}

/** "Three on Thursday", at the question for a time, changes a day that was given as Friday. A time does the same. */
export function withPartner(listen: Listen, text: string, own: Meaning, now: number): Meaning {
  const { expect, language, timezone } = listen;
  if (expect.kind !== 'slot' || !expect.partner || own.kind !== 'values') return own;
  const { asked, held } = expect.partner;
  // A weekday is in the week of the day that was given.
  const monday = asked.shape.type === 'date' ? isoDate(weekdayInWeek(dayOf(String(held)), 1, 0)) : '';
  const mentioned = monday > localTime(now, timezone).date ? { from: monday } : undefined;
  const said = saidOf(text, languageOf(language));
  const reading = readSlots(said, expect.asked, [asked], { language, timezone, now, keyed: false, mentioned }).get(
    asked,
  );
  if (!reading || !('value' in reading) || reading.unexplained || reading.value === held) return own;
  return { ...own, values: { ...own.values, [asked.slot]: reading.value } };
}

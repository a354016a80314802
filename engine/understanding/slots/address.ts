import { canonicalJson, isJsonObject, type Json } from '../../json.js';
import { ADDRESS_PARTS, type Address, addressOf } from '../../values/address.js';
import { type Country, countryOf, regionOf } from '../../values/countries.js';
import {
  asWritten,
  cover,
  isWord,
  matchesOf,
  only,
  phraseAt,
  type Span,
  spanOf,
  spokenLine,
  without,
} from '../language/words.js';
import { firstSpoken, isSpokenAt, isStopWordAt, lastAttempts, type Said } from '../said.js';
import {
  type Found,
  houseNumberIn,
  identifierAt,
  placesIn,
  plainStreetAt,
  postalCodeIn,
  regionIn,
  streetAt,
  unitsIn,
} from './address-parts.js';
import { characterRuns, isDigits, textOf } from './characters.js';
import type { Reading, Setting } from './reading.js';
import { nearestWord, SPELLS } from './spelling.js';

/** In the order in which they are asked for. */
const PARTS = ['number', ...ADDRESS_PARTS] as const;
type Part = (typeof PARTS)[number];

/** "Nuh" and "mhm" are in no dictionary, and are no towns either. */
const LONGEST_NOISE = 4;
/** Words and marks. More than an address has with every digit said singly, and it bounds the work on noise. */
const MAX_TOKENS = 64;

/** An address in the making, with the house number apart. Null is still to be asked for; empty text is "there is none". */
type Draft = Record<Part, string | null>;

/** What some words say of each part. A null `text` says that it is wrong. */
type Heard = Partial<Record<Part, Span & { text: string | null }>>;

function draftOf(held: Json | undefined, { regions, postalCodes }: Country): Draft {
  if (isJsonObject(held) && 'number' in held) return held as Draft;
  const { street, unit, city, region, postal_code } = addressOf(held);
  const [, number = '', name = street] = /^(\d\S*(?: 1\/2)?) (.+)$/.exec(street ?? '') ?? [];
  return {
    number: street === null ? null : number,
    street: name,
    unit: unit ?? '',
    city,
    region: region ?? (regions ? null : ''),
    postal_code: postal_code ?? (postalCodes ? null : ''),
  };
}

const addressFrom = ({ number, street, ...rest }: Draft): Address =>
  addressOf({ ...rest, street: `${number} ${street}` });

const missingFrom = (draft: Draft): Part | undefined => PARTS.find((part) => draft[part] === null);

/** Whether keys can give the part that is being asked for. */
export function takesKeys(held: Json | undefined, language: string): boolean {
  const country = countryOf(language);
  const draft = draftOf(held, country);
  const part = missingFrom(draft);
  return part === 'postal_code'
    ? !/[AX]/.test(country.postalCodes?.join() ?? '')
    : part === 'number' && draft.street !== null;
}

function streetIn(said: Said, wanted: Part | undefined): Heard {
  const number = houseNumberIn(said);
  if (number) {
    // With no kind of street to go by, "I need two tickets" must not pass for one.
    const leads = firstSpoken(said, (at) => at < number.from) < 0;
    const from = said.words.findIndex(
      (word, at) => at >= number.to && (word === ';' || isSpokenAt(said, at) || streetAt(said, at)),
    );
    const mayBePlain = leads && (wanted === 'number' || wanted === 'street');
    const street = from >= 0 && (streetAt(said, from) ?? (mayBePlain && plainStreetAt(said, from)));
    if (street) return { number, street };
    if (leads && (wanted === 'number' || wanted === undefined)) return { number };
  }
  // A town may be called Federal Way.
  if (wanted === 'city') return {};
  const street = said.words.map((_word, at) => (isSpokenAt(said, at) ? streetAt(said, at) : undefined)).find(Boolean);
  const start = firstSpoken(said, (at) => !isStopWordAt(said, at));
  return { street: street ?? (wanted === 'street' ? plainStreetAt(said, start) : undefined) };
}

/** A town stands after the street or before the state. Anywhere else it must have been asked for. */
function cityIn(said: Said, { street, region }: Heard, wanted: Part | undefined): Found | undefined {
  const places = placesIn(said).filter(({ from }) => from >= (street?.to ?? 0));
  const isName = ({ from, to }: Span) =>
    said.words
      .slice(from, to)
      .some((word, at) => !said.language.dictation.isCommonWord(word) || asWritten(said, from + at) !== word);
  if (region) return places.findLast(({ to }) => to <= region.from);
  return wanted === 'city' ? (places.find(isName) ?? places[0]) : street && places.find(isName);
}

/** The parts in a stretch of words that has no label or correction inside it. */
function partsIn(whole: Said, wanted: Part | undefined, country: Country): Heard {
  const { address } = whole.language.dictation;
  const heard: Heard = {};
  if (!whole.words.some(isWord)) return heard;
  let said = whole;
  const take = (parts: Heard) => {
    const found = Object.entries(parts).filter(([, one]) => one !== undefined);
    Object.assign(heard, Object.fromEntries(found));
    said = without(said, ...found.map(([, span]) => span));
  };
  const [noUnit] = matchesOf(said, address.noUnit);
  const [box] = matchesOf(said, address.postBox);
  const boxNumber = box ? identifierAt(said, box.to) : [];
  if (noUnit) take({ unit: { ...noUnit, text: '' } });
  if (box && boxNumber.length > 0) {
    const span = { from: box.from, to: spanOf(boxNumber).to };
    take({ number: { ...span, text: '' }, street: { ...span, text: `${address.postBoxName} ${textOf(boxNumber)}` } });
  }
  const wantsNumber = wanted === 'number' && !said.words.some((word) => /^\p{L}{3}/u.test(word));
  if (!wantsNumber) take({ postal_code: postalCodeIn(said, country, wanted !== 'number' && wanted !== 'street') });
  const units = unitsIn(said);
  said = without(said, ...units);
  if (units.length > 0)
    take({ unit: { ...units[0], ...spanOf(units.slice(-1)), text: units.map(({ text }) => text).join(', ') } });
  const region = regionIn(said, country, wanted === 'region');
  const namesTown = region && wanted === 'city' && address.regionTowns.has(phraseAt(said.words, region));
  if (!namesTown || placesIn(without(said, region)).length > 0) take({ region });
  if (wanted === 'unit' && !heard.unit) {
    const id = identifierAt(said, firstSpoken(said));
    if (id.length > 0) take({ unit: { ...spanOf(id), text: `${address.plainUnit} ${textOf(id)}` } });
  }
  if (!heard.street) take(streetIn(said, wanted));
  take({ city: cityIn(said, heard, wanted) });
  return heard;
}

/** The stretches of an answer, cut at each label and correction, with the part that each is about. */
function stretchesOf(whole: Said, wanted: Part | undefined): { said: Said; part: Part | undefined; label?: Span }[] {
  const { address } = whole.language.dictation;
  const labels = address.labels
    .flatMap(([part, pattern]) => matchesOf(whole, pattern).map((label) => ({ part, label })))
    .sort((a, b) => a.label.from - b.label.from)
    .slice(0, 2 * PARTS.length);
  return [{ part: wanted, label: undefined }, ...labels].flatMap(({ part, label }, index) => {
    const stretch = only(whole, { from: label?.to ?? 0, to: labels[index]?.label.from ?? whole.words.length });
    const said = without(stretch, ...matchesOf(stretch, address.leadIn), ...matchesOf(stretch, address.country));
    // "No apartment" is no correction.
    const tries = matchesOf(said, address.noUnit).length > 0 ? [said] : lastAttempts(said);
    return tries.map((attempt) => ({ said: attempt, part, label }));
  });
}

/** At a read-back, a bare name is the street's if it sounds like it, and otherwise the town's. */
function renamed(said: Said, draft: Draft): Heard {
  const { address, isCommonWord } = said.language.dictation;
  const [place] = placesIn(said);
  if (!place) return {};
  const [street, word = ''] = [draft.street?.split(' ') ?? [], said.words[place.from]];
  const type = place.to === place.from + 1 && address.streetTypes.get(word);
  const typed = street.findLastIndex((one) => address.streetTypes.has(one.toLowerCase()));
  if (type && typed >= 0) return { street: { ...place, text: street.with(typed, type).join(' ') } };
  const { at, score } = nearestWord([...street, draft.city ?? ''], place.text);
  if (score >= SPELLS && at < street.length)
    return { street: { ...place, text: street.with(at, place.text).join(' ') } };
  const isName = place.text.length > LONGEST_NOISE && !said.words.slice(place.from, place.to).every(isCommonWord);
  return score >= SPELLS || isName ? { city: place } : {};
}

function hear(whole: Said, draft: Draft, country: Country): Heard[] {
  const { address, contrasts } = whole.language.dictation;
  const wanted = missingFrom(draft);
  const [none] = wanted === 'number' && draft.street !== null ? matchesOf(whole, address.noNumber) : [];
  if (none) return [{ number: { ...none, text: '' } }];
  return stretchesOf(whole, wanted).map(({ said, part, label }) => {
    if (label && part && address.wrong.test(spokenLine(said)))
      return { [part]: { from: label.from, to: said.words.findLastIndex(isWord) + 1, text: null } };
    // What follows "not" or "or" is another address, unless it is Oregon.
    const isRegion = (at: number) =>
      country.regions?.has(asWritten(said, at)) || postalCodeIn(said, country, true)?.from === at + 1;
    const contrast = said.words.findIndex((word, at) => contrasts.has(word) && !(word.length === 2 && isRegion(at)));
    const before = contrast < 0 ? {} : partsIn(only(said, { from: 0, to: contrast }), part, country);
    const heard = Object.keys(before).length > 0 ? before : partsIn(said, part, country);
    return part === undefined && Object.keys(heard).length === 0 ? renamed(said, draft) : heard;
  });
}

/** Digits at the end that are no part of the address: a postal code that is not whole. */
function strayDigits(said: Said, used: Span[]): (Span & { length: number }) | undefined {
  const run = characterRuns(without(said, ...used), true).findLast((one) =>
    one.some((part) => isDigits(part) && part.heard === 'plain'),
  );
  return run && spanOf(run).from >= Math.max(0, ...used.map(({ to }) => to))
    ? { ...spanOf(run), length: textOf(run).length }
    : undefined;
}

/** Adds what an answer says to the address that is `held`. Until it is whole, the `reason` asks for the next part. */
export function readAddress(said: Said, { language, asked, keyed, held }: Setting): Reading | undefined {
  if (said.words.length > MAX_TOKENS) return undefined;
  const { ask, badPostalCode } = said.language.dictation.address;
  const country = countryOf(language);
  const before = draftOf(asked ? held : undefined, country);
  const heard = hear(said, before, country).flatMap((parts) => Object.entries(parts));
  const draft: Draft = { ...before, ...Object.fromEntries(heard.map(([part, { text }]) => [part, text])) };
  // With no kind of street and no comma, the town was taken for the street's last words.
  const town = before.city === null && heard.every(([part]) => part !== 'street') && draft.city;
  if (town && draft.street?.endsWith(` ${town}`)) draft.street = draft.street.slice(0, -town.length - 1);
  const missing = missingFrom(draft);
  const used: Span[] = heard.map(([, span]) => span);
  const stray = missing === 'postal_code' ? strayDigits(said, used) : undefined;
  if (stray) used.push(stray);
  if (used.length === 0 || (!asked && missing)) return undefined;

  const span = used.map((one) => spanOf([one])).reduce(cover);
  const keying = keyed && missingFrom(before) === 'number';
  if (!missing) {
    const value = addressFrom(draft);
    return { value, span, unsure: asked && canonicalJson(value) !== canonicalJson(held), unfinished: keying };
  }
  const about =
    missing === 'number' && draft.street === null ? 'street' : missing === 'street' ? 'street_name' : missing;
  const reason = `${stray ? `${badPostalCode(regionOf(language))} ` : ''}${ask(about, regionOf(language))}`;
  const longest = Math.max(...(country.postalCodes ?? []).map(({ length }) => length));
  return { reason, held: draft, span, unfinished: keying || (stray !== undefined && stray.length < longest) };
}

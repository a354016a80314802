import type { AddressPart } from '../../values/address.js';

/**
 * How a language dictates digits, codes, names, email and postal addresses. Patterns match an answer's words, with
 * numerals, joined by single spaces.
 */
export interface Dictation {
  /** Words of grammar and of asking, which are no part of a name or a place. */
  stopWords: ReadonlySet<string>;
  /** What may come ahead of an answer and say nothing: "well", "hi". */
  openers: ReadonlySet<string>;
  /** Words that set one value against another: "not", "or". */
  contrasts: ReadonlySet<string>;
  /** Whether most speakers know a word, as opposed to a name or a run of letters, and whether it is in daily use. */
  isKnownWord(word: string): boolean;
  isCommonWord(word: string): boolean;
  /** The whole of an utterance that ends an entry, and of one that throws it away. Without marks. */
  finished: RegExp;
  restart: RegExp;
  /** A statement of what the caller wants done, which may be worded like a stall. */
  need: RegExp;
  tooLong: string;
  /** Ends an entry in the same breath: "that's all". */
  signOff: RegExp;
  startAgain: string;
  /** What comes ahead of a correction at a read-back: "no, it's", "yes, but". */
  beforeCorrection: RegExp;
  corrections: CorrectionWords;
  text: TextWords;
  spelling: Spelling;
  digits: DigitWords;
  name: NameWords;
  email: EmailWords;
  address: AddressWords;
}

/** But for `rider` and `afterLabel`, each pattern matches the whole of a correction, without its marks. */
export interface CorrectionWords {
  /** "The second one", which points at a slot and is no date. */
  ordinal: RegExp;
  /** Leads from agreement to a change: "but". */
  rider: RegExp;
  /** Leads from a slot's label to its new value: "should be". */
  afterLabel: RegExp;
  /** "In the morning", by the groups `am` and `pm`. */
  halfOfDay: RegExp;
  /** "Seventy cents", by the group `minor`. With the group `added`, it may follow a round amount. */
  minorUnits: RegExp;
  /** One part of a date, by the groups `day`, `month` and `year`. */
  datePart: RegExp;
  months: string[];
  /** A change by some amount, downward with the group `down`. `minutes` gives the length of the group `unit`. */
  shifts: RegExp[];
  minutes: ReadonlyMap<string, number>;
}

/** What is said to Riff at a free question, and is no message. Patterns match the whole utterance, without its marks. */
export interface TextWords {
  /** The caller did not hear the question, or did not follow it. */
  puzzled: RegExp;
  askingAgain: string;
  /** All that a plain request holds, besides what it asks for. */
  requestWords: ReadonlySet<string>;
  /** A request for a person, and what authors call the interrupt that leads to one. */
  forPerson: RegExp;
  people: string[];
}

export interface Spelling {
  /** Words that stand for a letter, such as "bravo". */
  alphabet: ReadonlyMap<string, string>;
  /** What recognisers write for a letter's own name. A key may be two words. */
  letterNames: ReadonlyMap<string, string>;
  /** Those of the above, and single letters, that are as likely to be meant as words. */
  ambiguous: ReadonlySet<string>;
  /** At the start of what follows a letter: a link to its example word. The group `loose` may also be a digit. */
  example: RegExp;
  /** Words that announce a letter, and whether each makes it a capital. */
  announcers: ReadonlyMap<string, boolean>;
  /** Spoken punctuation of names. */
  marks: ReadonlyMap<string, string>;
  /** Leads from a word to its spelling. */
  link: RegExp;
}

export interface DigitWords {
  /** "Double" is 2. */
  repeats: ReadonlyMap<string, number>;
  /** "Zeros" is 0. */
  plurals: ReadonlyMap<string, string>;
  /** As in "zero three times". */
  times: string;
  /** Words for both zero and a letter. */
  zeros: ReadonlySet<string>;
  /** Characters that sound alike, so that a code's pattern may put the second for the first. */
  soundAlikes: ReadonlyMap<string, string>;
  /** Words that a recogniser writes for the characters of a code: "before" for B4. */
  misheard: ReadonlyMap<string, string>;
  /** Words that may stand between two characters. */
  separators: ReadonlySet<string>;
  /** Phrases that may stand between the parts of a number, or around it. */
  bridges: RegExp;
  /** Phrases whose numbers and letters are not dictation: "one moment", "would be". */
  decoys: RegExp;
  /** Stands ahead of a country's calling code. */
  plus: ReadonlySet<string>;
  /** Says where the characters after it belong, by the groups `end`, `last` or `area`, or the numeral `place`. Else at the start. */
  position: RegExp;
  /** The words of "five, not nine" and "five and nine". */
  not: string;
  and: string;
  wrongLength(heard: number, least: number, most: number, of: 'digits' | 'code'): string;
  wrongForm(pattern: string): string;
  replies: Record<'hasLetters' | 'sayLetters' | 'phoneTooShort' | 'phoneTooLong' | 'badAreaCode', string>;
}

export interface NameWords {
  /** Says that a name follows. With the group `certain`, nothing else could. */
  naming: RegExp;
  /** A name may follow, if one was asked for. */
  answering: RegExp;
  /** A full name may follow, though none was asked for: "Friday for Dana Marr". */
  offering: RegExp;
  /** Titles of the people whom callers ask to see. */
  staffTitles: ReadonlySet<string>;
  /** May follow a name directly: "is my name", "speaking". */
  named: RegExp;
  /** Says which part of a name is given, by the groups `first`, `middle` and `last`. */
  part: RegExp;
  /** Phrases that go with a name and say nothing else. */
  asides: RegExp;
  /** A remark on spelling: the group `hyphen` or `apostrophe`, or `letter` with `double`, `single` or `without`. */
  hint: RegExp;
  /** For "with a K": what may have been written in its place. */
  spelledAlike: ReadonlyMap<string, string[]>;
  /** Everyday words and stop words that are also common names. */
  wordNames: ReadonlySet<string>;
  particles: ReadonlySet<string>;
}

export interface EmailWords {
  /** A key may be several words. */
  symbols: ReadonlyMap<string, string>;
  leadIn: RegExp;
  /** Remarks such as "all lower case". */
  asides: RegExp;
  /** Words that make a sentence of the everyday words after them: the "I" of "I work at". */
  subjects: ReadonlySet<string>;
  /** Words that describe an address and do not give it: "my name at". */
  descriptions: ReadonlySet<string>;
  /** Everyday words that mailboxes are often called by. */
  mailboxes: ReadonlySet<string>;
  incomplete: string;
}

export interface AddressWords {
  /** Each way to write a kind of street, a direction or a kind of unit, and its full form. */
  streetTypes: ReadonlyMap<string, string>;
  directions: ReadonlyMap<string, string>;
  unitTypes: ReadonlyMap<string, string>;
  /** Directions that a town's name may begin with. */
  townDirections: ReadonlySet<string>;
  /** May stand between a kind of unit and its number. */
  unitLinks: ReadonlySet<string>;
  /** Words that mean a unit only straight after a street: "number". */
  bareUnits: ReadonlySet<string>;
  /** The kind of a unit that is given with none. */
  plainUnit: string;
  /** May follow the name of a state: "Washington State". */
  regionWords: ReadonlySet<string>;
  /** States that share their name with a town. */
  regionTowns: ReadonlySet<string>;
  /** Kinds of street that come ahead of a number or a letter: "Highway 9". */
  numbered: ReadonlySet<string>;
  /** Streets that need no kind. */
  wholeStreets: ReadonlySet<string>;
  /** Short forms at the start of a name: "St" as "Saint". */
  prefixes: ReadonlyMap<string, string>;
  /** Stop words that may stand inside a place's name. */
  links: ReadonlySet<string>;
  postBox: RegExp;
  postBoxName: string;
  /** Introduces a part. `number` is the house's. */
  labels: [AddressPart | 'number', RegExp][];
  /** After a label: the part was misheard. */
  wrong: RegExp;
  /** There is no unit; there is no house number. */
  noUnit: RegExp;
  noNumber: RegExp;
  leadIn: RegExp;
  /** Countries, which callers add and the value has no part for. */
  country: RegExp;
  ordinal(number: number): string;
  ask(part: AddressPart | 'number' | 'street_name', country: string): string;
  badPostalCode(country: string): string;
}

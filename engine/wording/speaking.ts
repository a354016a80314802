import type { SlotType } from '../plan/plan.js';
import type { Address } from '../values/address.js';

type Reprompt = 'noMatch' | 'noInput' | 'wrongKey' | 'invalid' | 'checkIn' | 'refused' | 'sayAgain' | 'missedThat';
type Help = 'useKeypad' | 'keyThenPound' | 'keyMoney' | 'spellWithWords' | 'yesOrNo' | 'toBeSure' | 'yesOrNoKeys';
type Asking = 'isThatRight' | 'whichOne' | 'whichToChange' | 'more' | 'review' | 'howCanIHelp' | 'goOn';
type AboutJob = 'hold' | 'stillWorking' | 'thanksForWaiting' | 'unconfirmed' | 'earlierResult';
type Ending = 'nothingToList' | 'gaveUp' | 'trouble' | 'notPutThrough' | 'mustEnd' | 'callAgain' | 'goodbye';

/** The built-in sentences that take no values. Pre-flow renders them all, so each is there when something has gone wrong. */
export type FixedName = Reprompt | Help | Asking | AboutJob | Ending;
export type FilledName =
  'didYouMean' | 'offerItem' | 'howToChoose' | 'askFor' | 'readBack' | 'labelledReadBack' | 'reviewLine';

export interface BuiltInWords {
  fixed: Record<FixedName, string>;
  /** `value` is in words already. */
  filled: Record<FilledName, (values: { label: string; key?: string; value: string }) => string>;
}

/** How one language is spoken. `tag` is a flow's `language`, such as `en-GB`. Workflows load this half of a pack alone. */
export interface Speaking extends BuiltInWords {
  /** What a caller says for a list's next page. The first is its label. */
  more: [string, ...string[]];
  /** Whether a label makes a natural question in `askFor`. */
  canAskFor(label: string): boolean;
  /** Matches the space between two sentences. */
  betweenSentences: RegExp;
  /** Puts each amount of money in a text into words. */
  amountsIn(text: string): string;
  yesNo(value: boolean): string;
  list(items: string[]): string;
  digits(text: string): string;
  phone(text: string, tag: string): string;
  /** `date` is YYYY-MM-DD. Other text is said as it stands. */
  date(date: string, tag: string, withWeekday?: boolean): string;
  /** `minutes` after midnight. */
  clock(minutes: number): string;
  /** Rounded down to one unit, so that there are few different sentences to render. */
  age(ms: number): string;
  /** `currency` is an ISO 4217 code. */
  money(amount: number, currency: string): string;
  email(text: string): string;
  address(address: Address, tag: string): string;
  /** Adds a value's spelling to its `spoken` form, where the type needs one. */
  spelled(type: SlotType['type'] | undefined, value: string, spoken: string): string;
}

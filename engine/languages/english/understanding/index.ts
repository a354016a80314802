import { isCheckIn, isSkip } from './check-in.js';
import { findDates } from './dates.js';
import { dictation } from './dictation.js';
import { grammar } from './grammar.js';
import { menus } from './menus.js';
import { DIGIT_HOMOPHONES, withNumerals } from './numbers.js';
import { findQuantities, unitAsked } from './quantities.js';
import { reasons, replies } from './replies.js';
import { asksAmount, wantsHeads } from './subjects.js';
import { findTimes } from './times.js';
import { urgent } from './urgent.js';
import { when } from './when.js';
import { ARTICLES, COURTESIES, expand, FUNCTION_WORDS, HESITATIONS, isFiller, PIECES } from './words.js';
import { answers } from './yes-no.js';

/** Every word, grammar rule and reply of one language. The matcher knows none. */
export const english = {
  /** Finds each word, number and mark of a text. */
  pieces: PIECES,
  expand,
  withNumerals,
  digitHomophones: DIGIT_HOMOPHONES,
  common: {
    hesitations: HESITATIONS,
    articles: ARTICLES,
    functionWords: FUNCTION_WORDS,
    courtesies: COURTESIES,
    isFiller,
  },
  isCheckIn,
  dictation,
  /** The caller declines to give an optional value. Like `isCheckIn`, it takes words with numerals and no marks. */
  isSkip,
  grammar,
  replies,
  reasons,
  findDates,
  findTimes,
  findQuantities,
  /** The unit of time that a question asks for, in minutes. `any` for "how long?". */
  unitAsked,
  wantsHeads,
  asksAmount,
  urgent,
  menus,
  answers,
  when,
};

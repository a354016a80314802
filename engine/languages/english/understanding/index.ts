import type { Language } from '../../../understanding/language/language.js';
import { isCheckIn, isSkip } from './check-in.js';
import { ARTICLES, COURTESIES, FUNCTION_WORDS, HESITATIONS, isFiller } from './common-words.js';
import { expand, PIECES } from './contractions.js';
import { findDates } from './dates.js';
import { dictation } from './dictation.js';
import { grammar } from './grammar.js';
import { menus } from './menus.js';
import { DIGIT_HOMOPHONES, withNumerals } from './number-words.js';
import { findQuantities, unitAsked } from './quantities.js';
import { reasons, replies } from './replies.js';
import { asksAmount, wantsHeads } from './subjects.js';
import { findTimes } from './times.js';
import { urgent } from './urgent.js';
import { when } from './when.js';
import { answers } from './yes-no.js';

export const english: Language = {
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
  isSkip,
  grammar,
  replies,
  reasons,
  findDates,
  findTimes,
  findQuantities,
  unitAsked,
  wantsHeads,
  asksAmount,
  urgent,
  menus,
  answers,
  when,
};

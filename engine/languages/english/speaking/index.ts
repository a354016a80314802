import type { Speaking } from '../../../wording/speaking.js';
import { speakAmounts, speakMoney } from './money.js';
import { BETWEEN_SENTENCES, FILLED, PHRASES } from './sentences.js';
import * as values from './values.js';

export const english: Speaking = {
  fixed: PHRASES,
  filled: FILLED,
  more: ['more', 'next', 'hear more', 'next page'],
  // A Playbook's `can_talk_now` makes no natural "What is your ...?".
  canAskFor: (label) => /^\S+$|\b(name|number|date|time|address|code)$/.test(label),
  betweenSentences: BETWEEN_SENTENCES,
  amountsIn: speakAmounts,
  yesNo: (value) => (value ? 'yes' : 'no'),
  list: values.speakList,
  digits: values.speakDigits,
  phone: values.speakPhone,
  date: values.speakDate,
  clock: values.speakClock,
  age: values.speakAge,
  money: speakMoney,
  email: values.speakEmail,
  address: values.speakAddress,
  spelled: values.speakSpelled,
};

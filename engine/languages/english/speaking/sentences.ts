import type { Speaking } from '../../../wording/speaking.js';

export const PHRASES: Speaking['fixed'] = {
  noMatch: "Sorry, I didn't catch that.",
  noInput: "Sorry, I didn't hear anything.",
  wrongKey: "Sorry, that isn't one of the choices.",
  invalid: "Sorry, that doesn't seem right.",
  checkIn: "Yes, I'm here.",
  refused: "Okay, let's try again.",
  useKeypad: 'You can also use your keypad.',
  keyThenPound: 'You can also key it in, then press pound.',
  keyMoney: 'You can also key it in, with star for the decimal point, then press pound.',
  spellWithWords: 'You can give a word for each letter, such as B as in boy.',
  yesOrNo: 'Please say yes or no.',
  toBeSure: 'Just to be sure, I need a plain yes or no.',
  yesOrNoKeys: 'Press 1 for yes, or 2 for no.',
  isThatRight: 'Is that right?',
  whichOne: 'Which one did you mean?',
  whichToChange: 'Which one should I change?',
  more: 'To hear more, say more, or press pound.',
  review: "Here's what I have.",
  howCanIHelp: 'How can I help?',
  goOn: 'Please go on.',
  sayAgain: 'Sorry, could you say that again?',
  missedThat: 'Sorry, I had trouble with that. Could you say it again?',
  hold: 'One moment, please.',
  stillWorking: "I'm still working on it.",
  thanksForWaiting: 'Thanks for waiting.',
  unconfirmed: "Sorry, I couldn't confirm that went through.",
  earlierResult: 'You asked for that earlier in this call, so this is the earlier result.',
  nothingToList: "There's nothing to choose from.",
  gaveUp: "Sorry, I'm having trouble understanding.",
  trouble: 'Sorry, something went wrong on our side.',
  notPutThrough: "Sorry, I couldn't put you through.",
  mustEnd: 'Sorry, I have to end this call now.',
  callAgain: 'Please call again later.',
  goodbye: 'Goodbye.',
};

const KEY_NAMES: Record<string, string> = { '*': 'star', '#': 'pound' };

/** Ends a sentence that closes on a value, which may bring its own full stop. */
const closed = (text: string): string => (/[.!?]$/.test(text) ? text : `${text}.`);

export const FILLED: Speaking['filled'] = {
  didYouMean: ({ label }) => `Did you mean ${label}?`,
  offerItem: ({ label }) => `${closed(`I have ${label}`)} Would you like that?`,
  howToChoose: ({ label, key }) =>
    key === undefined ? `You can say ${label}.` : `For ${label}, press ${KEY_NAMES[key] ?? key}.`,
  askFor: ({ label }) => `What is your ${label}?`,
  readBack: ({ value }) => closed(`I heard ${value}`),
  labelledReadBack: ({ label, value }) => closed(`For the ${label}, I have ${value}`),
  reviewLine: ({ label, value }) => closed(`${label.charAt(0).toUpperCase()}${label.slice(1)}: ${value}`),
};

const TITLES = 'Mr|Mrs|Ms|Mx|Dr|Prof|Rev|Jr|Sr';
const ADDRESSES = 'St|Ave|Rd|Blvd|Ln|Ct|Pl|Hwy|Pkwy|Mt|Ft|[Aa]pt|[Ss]te|[Bb]ldg|[Rr]m|[Ff]l|[Dd]ept|[Ee]xt';
const CALENDAR = 'Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun';
const ABBREVIATION = String.raw`(?:^|[ (])(?:${TITLES}|${ADDRESSES}|${CALENDAR}|[Aa]pprox|vs|e\.g|i\.e|(?:[A-Z]\.){0,5}[A-HJ-Z])\.`;
/** These are also words that end a sentence, so they are short for something only before a number. */
const BEFORE_NUMBER = String.raw`(?<=(?:^|[ (])(?:Nos?|NO|[Rr]ef|[Aa]cct|[Tt]el|no)\. )[#A-Z]{0,3}-?\d`;
export const BETWEEN_SENTENCES = new RegExp(` (?<=[.!?…]["'”’)]{0,4} )(?<!${ABBREVIATION} )(?![a-z]|${BEFORE_NUMBER})`);

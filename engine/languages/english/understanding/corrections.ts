import { MONTHS } from '../../../time/written-time.js';
import type { CorrectionWords } from '../../../understanding/language/dictation.js';

const months = MONTHS.map((month) => month.toLowerCase());
const LEAD =
  '(?:(?:can|could) (?:you|we) )?(?:please )?(?:(?:make|change|move) (?:it|that)(?: to)? |(?:let us )?do |(?:how|what) about |i (?:want|need|would like)(?: it)? )?';
const wholly = (phrase: string): RegExp => new RegExp(`^${LEAD}(?:${phrase})(?: please| instead| thanks)?$`);

const AM = '(?:in the |at )?(?:morning|a ?m)';
const PM = '(?:(?:in the |at |this )?(?:afternoon|evening|night|p ?m)|tonight)';
const HALF = `(?:${AM}|${PM})`;
const AMOUNT = String.raw`(?:(?:the |an? |1 )?(?<unit>day|week|half an hour|hour)|(?:\d+|an?|half)(?: \w+){0,5}?)`;

export const corrections: CorrectionWords = {
  ordinal: wholly(String.raw`(?:the )?\d+th 1`),
  rider: /(?<!\b(?:any|every)\w*(?: \w+)? )\b(?:but|except|although|though|however)(?: ,)?(?= )/g,
  afterLabel:
    /^(?:(?:number|is|was|should|must|needs?|has|ought|supposed|meant|would|will|to|be|actually|really|wrong|incorrect|it|make|i said|[,.:])(?= |$) ?)+(?<! )/g,
  halfOfDay: wholly(`(?:not ${HALF} )?(?:the )?(?:(?<am>${AM})|(?<pm>${PM}))(?: not (?:the )?${HALF})?`),
  minorUnits: wholly(
    String.raw`(?<added>and |plus )?(?<minor>\d\d?) (?:cents?|pence|p)(?: not \d\d?(?: cents?| pence| p)?)?`,
  ),
  datePart: wholly(
    String.raw`(?:on |in |of |the (?:day|month|year) (?:is|was|should be) )?(?:(?:the )?(?<day>\d\d?)th|(?<month>${months.join('|')})|(?<year>(?:19|20) ?\d\d))(?: not (?:the )?\w+(?: \d\d)?)?`,
  ),
  months,
  shifts: [
    wholly(
      String.raw`${AMOUNT} (?:(?<down>less|fewer|lower|earlier|sooner|before)|more|higher|extra|later|after)(?: \w+s| people)?(?: than that| that)?`,
    ),
    wholly(`(?:(?<down>take off|take away|knock off|subtract)|add(?: on)?(?: another)?|another) ${AMOUNT}`),
  ],
  minutes: new Map(Object.entries({ 'half an hour': 30, hour: 60, day: 1440, week: 10_080 })),
};

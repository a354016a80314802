import { anyWord, either } from './patterns.js';

/** What follows a head count. */
export const PEOPLE = either(
  '(?:of (?:us|them)|people|persons?|ppl|pax|guests?|adults?|grown ups|folks|heads|individuals)',
  anyWord(
    'diners? passengers? travell?ers? attendees? visitors? participants? players? members? guys ladies gentlemen',
  ),
);
export const GROUP = anyWord('party group family team total');
/** What any business books, sells or sends. None of these says which value is meant. */
export const SERVICE = anyWord(`
  bookings? reservations? appointments? tables? rooms? seats? seating spots? slots? places? spaces? tickets? visits?
  sessions? orders? delivery pickup collection callback (?<=a\\s)call stay trip payment account dinner lunch breakfast brunch`);
export const DURATION_UNIT =
  '(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|nights?|weeks?|fortnights?|months?|years?|yrs?)';
export const PART_OF_DAY = '(?:morning|afternoon|evening|night)';
export const GREETING = 'good (?:morning|afternoon|evening)';

import { ordinalOf } from '../../../time/written-time.js';
import { wordMap, wordSet } from '../../../understanding/language/words.js';
import type { AddressPart } from '../../../values/address.js';

/** From `Street/st Road/rd`: each full form, under itself and its short forms. */
const forms = (written: string): Map<string, string> =>
  new Map(
    [...wordSet(written)].flatMap((entry) =>
      entry.split('/').map((way, _at, [full = way]) => [way.toLowerCase(), full]),
    ),
  );

const label = (names: string): RegExp =>
  new RegExp(String.raw`\b(?:(?:the|my|our) )?(?:${names})(?: (?:is|was|should be|would be|of|:))?(?= |$)`, 'g');

const POSTAL_NAMES = wordMap('US: zip code, GB|AU|NZ: postcode, IN: PIN code');
const postalName = (country: string): string => POSTAL_NAMES.get(country) ?? 'postal code';

export const address = {
  /** Each way to write a kind of street, a direction or a kind of unit, and its full form. */
  streetTypes: forms(`Street/st Avenue/ave/av Road/rd Drive/dr Lane/ln Boulevard/blvd Court/ct Place/pl Way Circle/cir
    Terrace/ter Highway/hwy Parkway/pkwy Trail/trl Square/sq Loop Alley Crescent/cres Close Plaza Pike Turnpike Freeway
    Expressway Route/rte Row Mews Gardens Parade Esplanade Crossing Path Walk`),
  directions: forms('North/n South/s East/e West/w Northeast/ne Northwest/nw Southeast/se Southwest/sw'),
  /** Directions that a town's name may begin with. */
  townDirections: wordSet('north south east west'),
  unitTypes: forms('Apartment/apt Suite/ste/sweet Unit/# Flat Floor Room/rm Building/bldg Lot'),
  /** May stand between a kind of unit and its number. */
  unitLinks: wordSet('. : # number is should be'),
  /** Words that mean a unit only straight after a street: "number". */
  bareUnits: wordSet('number'),
  /** The kind of a unit that is given with none. */
  plainUnit: 'Unit',
  /** May follow the name of a state: "Washington State". */
  regionWords: wordSet('state'),
  /** States that share their name with a town. */
  regionTowns: new Set(['new york', 'washington', 'quebec', 'victoria']),
  /** Kinds of street that come ahead of a number or a letter: "Highway 9". */
  numbered: wordSet('Highway Route Avenue Road'),
  /** Streets that need no kind. */
  wholeStreets: wordSet('broadway bowery kingsway queensway'),
  /** Short forms at the start of a name: "St" as "Saint". */
  prefixes: forms('Saint/st Mount/mt Fort/ft Doctor/dr Port Lake New'),
  /** Stop words that may stand inside a place's name. */
  links: wordSet('of the on upon in by under de la del'),
  postBox: /\b(?:(?:p (?:\. )?o (?:\. )?|po |post office |post )?box)(?: number)?(?= \d)/g,
  postBoxName: 'PO Box',
  /** Introduces a part. `number` is the house's. */
  labels: [
    ['postal_code', label('zip(?: code)?|zipcode|post(?:al)? code|postcode|pin code')],
    [
      'number',
      label(
        '(?:house|door) number|(?<=^|(?:the|my|our|no|and|,) )(?:street|building) number|(?<=the )number|(?<=^|(?:no|is|,) )number(?= \\d)',
      ),
    ],
    ['unit', label('(?<=(?:the|my) )(?:apartment|unit|suite|flat)(?: number)?(?= (?:is|was) (?:wrong|not|incorrect))')],
    ['street', label('street name|(?<=(?:the|my) )(?:street|road)(?= (?:is|was|should)\\b)|^street(?= is)')],
    ['city', label('(?<=^|(?:the|my|our|and|no|,) )(?:city|town|suburb)(?= (?:is|was|should|of|:)(?: |$))|^city')],
    ['region', label('(?:state|province|county)(?= (?:is|was|should|of|:)(?: |$))|^state(?! street)')],
  ] satisfies [AddressPart | 'number', RegExp][],
  /** After a label: the part was misheard. */
  wrong: /^(?:wrong|incorrect|not (?:right|correct))\b/,
  /** There is no unit; there is no house number. */
  noUnit:
    /\b(?:(?:there is )?(?:no|not an?|without (?:the|an?))|(?:remove|drop) the|do not have an?) (?:apartment|unit|suite|flat)(?: number)?\b(?! (?:number )?(?:\d|[a-z]\b|is|should))/g,
  noNumber:
    /^(?:(?:there is |it has )?(?:none|no (?:house )?number|not 1)|(?:i|we|it) do(?:es)? not have (?:1|a (?:house )?number))\b/g,
  leadIn:
    /\b(?:(?:(?:my|the|our) )?(?:(?:new|home|street|mailing|billing|shipping|delivery|full) )?address (?:is|would be)|(?:i|we) (?:live|am|are)(?: located| based)? (?:at|on|in)|(?:send|ship|deliver|mail|bring) (?:it |that |them )?to|(?:it|that) (?:is|would be|should be)(?: (?:at|on|in))?|i said|(?:make|change) (?:it|that)(?: to)?)\b/g,
  /** Countries, which callers add and the value has no part for. */
  country:
    /\b(?:united states(?: of america)?|usa|u s a|united kingdom|uk|england|scotland|canada|(?<!(?:south|western) )australia)(?= [.,]|$)/g,
  ordinal: ordinalOf,
  ask: (part: AddressPart | 'number' | 'street_name', country: string) =>
    ({
      street: 'What is the house number and street?',
      street_name: 'What is the name of the street?',
      number: 'What is the house number?',
      unit: 'What is the apartment or unit number?',
      city: country === 'AU' ? 'Which suburb or town is that in?' : 'Which city is that in?',
      region: country === 'CA' ? 'Which province?' : 'Which state?',
      postal_code: `What is the ${postalName(country)}?`,
    })[part],
  badPostalCode: (country: string) =>
    country === 'US' ? 'A zip code has five digits.' : `That is not a whole ${postalName(country)}.`,
};

import { wordMap, wordSet } from '../../../understanding/language/words.js';

const PART =
  '(?:(?<first>(?:1th|given|christian) name|forename)|(?<middle>middle (?:name|initial))|(?<last>(?<!1th and )(?:last|family|2th) name|surname|(?<=1th name .{1,40})last))';
const BOOKING = '(?:table|booking|reservation|appointment|order|account|room)';
const RELATIVE =
  '(?:son|daughter|child|kid|baby|boy|girl|wife|husband|partner|spouse|mother|mom|mum|father|dad|brother|sister|grand(?:son|daughter|mother|father|ma|pa)|aunt|uncle|niece|nephew|friend|colleague|boss|client)';
const ROLE =
  '(?:patient|guest|customer|client|caller|passenger|driver|student|child|member|tenant|owner|contact|recipient|(?:account|card|policy) ?holder)';

export const name = {
  /** Says that a name follows. With the group `certain`, nothing else could. */
  naming:
    /\b(?:(?<certain>(?:(?:my|the|his|her|their) )?(?:full |1th and last )?name(?:s| is| was| would be| will be| :))|this is|under(?! the name)|(?:(?:you can|you may|they|people|friends|everyone|everybody|just) )?(?:calls? )+(?:me|be)|(?:i am|is) (?:called|named|known as)|(?:people|they) know me as|go(?:es)? by(?: the name(?: of)?)?|(?:(?:put|book) (?:it|that|me) )?(?:down )?(?:under|in|use|with|by|for) the name(?: of)?|you are (?:speaking|talking) (?:to|with)|(?:put|book) (?:it|that|me) (?:down )?(?:under|as)|^name)(?= |$)/g,
  /** A name may follow, if one was asked for. */
  answering: new RegExp(
    String.raw`\b(?:(?:(?:it|this|that) is |its )?(?:for )?(?:(?:just )?(?<=(?:is|its|for|just) )(?:me|myself)|(?:my|our) (?:little |older |younger )?${RELATIVE}(?: is)?)|(?:the )?${ROLE} (?:is|will be|would be)|s?he is|i am|it is|its|it was|(?:that|it) (?:would|will|should) be|(?:is|be) for(?: my [a-z]+)?|for|i said|try|use|put(?: down)?)\b`,
    'g',
  ),
  /** A full name may follow, though none was asked for: "Friday for Dana Marr". */
  offering: new RegExp(String.raw`\b(?:for(?: (?:my|our) ${RELATIVE})?|(?:the )?${ROLE} is|i am)\b`, 'g'),
  /** Titles of the people whom callers ask to see. */
  staffTitles: wordSet('doctor dr nurse professor'),
  /** May follow a name directly: "is my name", "speaking". */
  named: /^(?:is (?:my|the) (?:full )?name|speaking|here|calling|thank you|thanks)\b/,
  /** Says which part of a name is given, by the groups `first`, `middle` and `last`. */
  part: new RegExp(
    String.raw`\b(?:(?:is )?(?:my|the|his|her) )?${PART}(?: (?:is|was|would be|should be|of|:))?(?= |$)`,
    'g',
  ),
  /** Phrases that go with a name and say nothing else. */
  asides: new RegExp(
    String.raw`\b(?:good (?:morning|afternoon|evening)|(?:(?:my|our|the) )?(?:${RELATIVE}|${ROLE})(?= name is)|(?:(?:i|we) (?:have|made|had)(?: got)?|there is) an? ${BOOKING}(?: booked| reserved)?|(?:an?|my|our|the) ${BOOKING}(?: is| was| should be| will be)?(?: booked)?(?= (?:is|under|for|in)\b)|(?:it )?(?:should|would|will) be(?= under)|(?:all )?1 word|2 words)\b`,
    'g',
  ),
  /** A remark on spelling: the group `hyphen` or `apostrophe`, or `letter` with `double`, `single` or `without`. */
  hint: /\b(?<hyphen>hyphenated|with a (?:hyphen|dash))\b|\b(?<apostrophe>with an apostrophe)\b|\b(?:(?:spelled |spelt )?(?:with )?(?:(?<without>without(?: an?| the)?|no)|(?<double>2|(?:a )?double)|(?<=with )(?:an?|(?<single>1))) (?<letter>[a-z])(?:s| s)?)(?: (?:at|on) the end)?(?= [,.;!]| please| thank| and | not |$)/g,
  /** For "with a K": what may have been written in its place. */
  spelledAlike: wordMap('k: c, c: k s, y: ie i, i: y, z: s, s: z c, j: g, g: j, v|f: ph'),
  /** Everyday words and stop words that are also common names. */
  wordNames: wordSet(`
    mark bill will art guy drew grant miles nick frank ray pat jack bob don chuck cliff gene chase rich rod wade peter
    rob dean earl glen hunter lance mason victor max sandy rusty buck bud clay colt cord dale duke forest gale hank
    harry heath jay jimmy josh ken kit lee matt mike norm randy reed rex rocky sonny tom troy van ward woody chip
    joy hope faith may april june summer autumn rose grace dawn amber crystal penny sue melody carol holly ivy lily
    daisy ruby pearl robin heather ginger sally violet iris olive hazel jade candy cherry fern laurel sage willow
    poppy patty belle bonnie charity destiny harmony misty opal scarlet sherry tabby viola jean marina angel eve
    brown white young king hill green hall price long west hunt black stone fields little day park love church rush
    cross page short strong sharp best winter field house case smith cook wood bell woods porter burns rice knight
    lane banks rivers waters bush snow wolf bird lake cash miller martin walker wright baker turner cooper cox brooks
    foster butler fisher ford wells hicks warren mills pierce berry hart fox carpenter weaver peters chin swift frost
    lamb moss marsh gray grey gates bishop barber archer booth bond bridges carter chambers chapman crane dyer farmer
    fowler gardener hale hardy harper hood horn lyons mann marshal moon moody noble parks pope potter powers rowe
    sanders savage shepherd singer sparks spears steel summers tanner tucker wall walls walters watts weeks wise
    winters bass beck bloom craft drake finch flowers gold golden goodwin hammer hays holder lynch moor nelson north
    peck pitt reeves sellers silver small stark stern strange sweet swan ware webster wheeler wilder sun song tan
    maria eddy buddy dolly flora lacy newton rosemary roman sierra sky spike trinity serenity nova genesis brook dusty
    ebony garland herb jewel kitty mat mercy merry prince raven sterling sunny wren fuller graves curry ball cannon hull
    manning parsons roach salmon shields stokes workman bright brand cotton downs gamble lord meadows monk pace pike
    sands slaughter stout castle fry justice marks merchant pepper
    an he do my so oh can you ma ho han hung ban pan ping wan yen ram raj
    miss mister doctor professor father sister brother pastor captain reverend sir junior senior`),
  particles: wordSet('van von der den de la le del da di du dos bin al el'),
};

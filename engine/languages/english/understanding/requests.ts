import { stemmer } from 'stemmer';
import type { Doubt, Naming, Term } from '../../../understanding/language/findings.js';
import { type Span, wordMap, wordSet } from '../../../understanding/language/words.js';
import { anyOf, MONTH_NAMES, WEEKDAY_NAMES } from './words.js';

/** Verbs that name something to be done, so that speaking of one is far from asking for it. */
export const ACTIONS = wordSet(`cancel pay book buy renew reschedule close delete remove unsubscribe subscribe confirm
  activate deactivate block unblock freeze lock unlock disconnect terminate reserve register enroll apply add send move
  stop end quit leave speak talk make sign withdraw donate replace accept decline approve resend submit join erase skip`);
/** The same, unless an article makes a thing of them: "my order". */
export const ACTIONS_OR_THINGS = wordSet(`order transfer refund return change update upgrade downgrade report schedule
  refill reset deposit exchange purchase dispute claim switch request record repeat`);
/** These act on something that exists, so "cancel my booking" asks for no booking. */
export const ALTERING = wordSet(
  'cancel change reschedule pay move return renew confirm stop close delete refund track',
);

const IRREGULAR_PASTS = wordMap(`
  paid: pay, made: make, bought: buy, sent: send, spoke|spoken: speak, froze|frozen: freeze, withdrew: withdraw,
  fell|fallen: fall, bled: bleed, stole|stolen: steal, broke|broken: break, forgot|forgotten: forget`);

/** Words of asking and of manners, besides the fillers of every menu. */
export const ASKING = wordSet(`ahead able trying needs needing wanting hope hoped ready time here back connect transfer
  connected transferred none nothing after patch switch reach find show play start begin proceed continue set arrange place schedule request require order
  use handle sort do speaking talking someone somebody anyone quickly quick simply only still kind mind possible
  best better rang ringing phoning reason why where when who unfortunately sadly anyhow decided all else very much so lot nice day morning afternoon
  evening cheers ta hiya happy glad bye goodbye sir madam maam dear man mate anyway then okay both either asap immediately urgently away
  soon straight already fucking damn bloody god lord goddamn freaking stupid real live actual human over return owe
  definitely absolutely certainly honestly basically suppose reckon feel fancy rather assistance assist available us
  off down nope nah yup 1 1th way update updates details status line team desk service services`);

/** Verbs that come to the same, by what they do. */
export const VERB_KINDS = {
  end: 'cancel cancellation stop end close terminate disconnect disconnection discontinue quit delete remove erase unsubscribe shut deactivate drop',
  begin: 'start begin open reopen activate reactivate reconnect restore resume restart renew add join subscribe',
  change: 'change move reschedule switch swap update modify alter amend transfer upgrade downgrade',
  book: 'book schedule reserve arrange order request',
  pay: 'pay settle',
  undo: 'refund reverse return dispute undo',
  keep: 'keep confirm',
  lock: 'block freeze lock suspend pause',
  unlock: 'unblock unfreeze unlock',
};
/** Things of one kind, so that an option that cancels appointments also cancels a checkup. */
export const THING_KINDS = {
  visit: `appointment booking reservation visit session slot spot table consultation checkup exam cleaning treatment
    lesson class meeting haircut`,
  payment: 'payment bill invoice balance rent fee charge amount autopay',
  contract: `service account subscription membership contract plan policy insurance power electricity gas water internet
    broadband`,
  order: 'order delivery package parcel shipment purchase',
  notice: 'reminder text email newsletter alert notification',
  detail: 'address password pin name',
  card: 'card',
  call: 'call',
};
/** Words that hold a sentence together and name nothing, besides the fillers. */
export const LIGHT =
  wordSet(`not never cannot went gone came come since because cause while until till before yet already
  ever many long soon right whole entire`);
export const TIME_WORDS = wordSet(`tomorrow tonight week weekend month year noon oclock am pm
  ${[...WEEKDAY_NAMES, ...MONTH_NAMES].join(' ')}`);
/** What callers do with a value that they pick: "hire a van". */
export const TAKING = wordSet('hire rent book reserve buy borrow charge');

/** What callers have dealings about. One of these may follow an option with no article: "pay rent". */
export const THINGS = wordSet(`account appointment appointments bill bills invoice balance rent fee fees fine ticket
  tickets table room seat flight visit session class booking reservation subscription membership plan policy order orders
  payment payments card cash credit debit phone online delivery package parcel prescription medication money funds dollars
  everything something anything another new existing upcoming monthly weekly annual full outstanding overdue recent last
  general local regular usual main tech technical customer opening business office store home lunch dinner breakfast size
  ${[...TIME_WORDS].join(' ')} people early forecast report connection statement history
  tracking enquiry enquiries inquiry query issue problem copy amount date`);
/** Nouns that end their phrase, so that what follows one describes nothing. */
export const HEADS = wordSet('bill invoice balance appointment reservation booking subscription membership visit 1');
/** What callers ask to have done with a topic, besides the actions. */
export const HANDLING = wordSet('track fix view review discuss verify correct explain read trace');

/** A caller who says that something is so wants the option that deals with it. */
export const TROUBLE = wordSet(`problem problems trouble issue issues wrong broken broke down out late slow missing lost
  stolen stuck dead faulty damaged leaking failing failed error mistake incorrect high overcharged charged expired locked
  blocked not never cannot no stopped forgot forgotten complaint delayed misspelled bad`);

export const PEOPLE = `he|she|they|someone|somebody|wife|husband|partner|spouse|mom|mum|mother|dad|father|son|daughter|sister|brother|friend|boss|doctor|neighbou?r|colleague|landlord|kids?`;

const SAME_WORDS = new Map([...IRREGULAR_PASTS, ...wordMap('somebody: someone, anybody: anyone, talk: speak')]);

/** The stemmer would make "news" of "new" and the reverse. */
export const stem = (word: string): string => (word === 'news' ? word : stemmer(SAME_WORDS.get(word) ?? word));

export const ACTION_STEMS = new Set([...ACTIONS, ...ACTIONS_OR_THINGS].map(stem));
export const isPast = (word: string): boolean => /[^e]ed$/.test(word) || IRREGULAR_PASTS.has(word);

export const isVerbOfAction = (terms: Term[], at: number): boolean => {
  const term = terms[at];
  const thing =
    [term, terms[at - 1]].some((one) => one?.article) || /^(his|her|their)$/.test(terms[at - 1]?.word ?? '');
  const afterSubject = !term?.article && /^(to|i|we|you|please)$/.test(terms[at - 1]?.word ?? '');
  return term !== undefined && ACTION_STEMS.has(term.stem) && (!thing || afterSubject || isPast(term.word));
};

/** Manners that look like a condition, a question or a doubt, and what each comes to. */
const MANNERS: [RegExp, string][] = [
  [
    anyOf(
      '(?:wondering|wondered|wonder|hoping|(?:to )?(?:see|ask|know|check)) (?:if|whether) (?:(?:i|we|you) (?:can|could|might|may|would)|it (?:is|would be) possible to)',
      '(?:is|would) it (?:be )?(?:possible|okay|alright) (?:for me )?(?:to|if i)|(?:am i|are you|would you be|would i be) able to',
      'is there (?:a|any) (?:way|chance) (?:to|(?:that )?(?:i|you) (?:can|could))|any chance(?: (?:i|you) (?:can|could)| of)?',
      'do you think (?:i|you) (?:can|could)|(?:would|do) you mind(?: if i)?|(?:be (?:great|good|nice)|appreciate it) if (?:i|you) (?:can|could|would)',
      '(?:what|how) about|why not|why do not (?:we|you)|i (?:had|would) better',
    ),
    'i want to',
  ],
  [
    anyOf(
      'if (?:at all )?possible|if (?:i|we|you) (?:can|could|may|would|will|please|do not mind|would not mind)(?= ,|$| please)',
      'if (?:that|it) is (?:okay|alright|all right|possible|not too much trouble)(?: with you)?|when you (?:can|get a chance)',
      '(?:like|as) i (?:just |already )?said|i (?:have )?(?:already|just) (?:said|told you|asked for)|no problem|before i forget',
      'sorry to (?:bother|trouble) you|i am afraid|(?:as soon as|soon as) (?:possible|you can)|excuse me',
    ),
    'please',
  ],
];

const WANTS = String.raw`(?:i|we) (?:\w+ ){0,2}(?:want|wanted|need|needed|would (?:like|love|prefer|rather)|have to|got to|must|wish|require)`;
const REQUEST = anyOf(
  `${WANTS}|(?:can|could|may) (?:i|we|you)|(?:will|would) you|please(?!$)|let (?:me|us)|(?:give|get|put|tell|help|take|connect|transfer|send|show) (?:me|us)`,
  '(?:calling|ringing|phoning|looking|trying|hoping|here|ready|like) (?:to|for|about|regarding)|i will (?:take|have|go)|go (?:with|ahead)|^(?:and )?(?:need|want)',
);
/** Recognisers drop commas, so a fresh request opens a clause too. */
const CLAUSE_START =
  / (?=(?:but|because|cause|so|although|though)\b|(?:and|since|as|then) (?:i|we|it|now|can|could|please|my|need|want|would)\b)|(?<!\b(?:(?:how|what|when|where|why|which)(?: \w+){0,2}|and|but|so)) (?=(?:can|could) (?:you|i)\b)|(?<!\b(?:do|did|does|would|will|if|that|think|guess|said|says|say|me|why|when|what|where|how|know|sure|whether|is|and|but|so|because|unless|case|maybe|perhaps|before|after|once)) (?=(?:i|we) (?:want|need|would like)\b)/g;
const holds = (pattern: RegExp, line: string): boolean => line.search(pattern) >= 0;

type Reading = ReturnType<typeof read>;

export const withFocusAsV = (terms: Term[], { from, to }: Span): Term[] =>
  terms.flatMap((term, at) => (at === from ? { ...term, word: 'V' } : at > from && at < to ? [] : term));

/** An utterance around the words that name a choice, which read as `V`. */
export function read({ terms, focus, kind, name, written }: Naming) {
  const words = withFocusAsV(terms, focus).flatMap(({ word, opensClause, article }, at) => [
    opensClause && at > 0 && ',',
    article,
    word,
  ]);
  const line = MANNERS.reduce((text, [from, to]) => text.replace(from, to), words.filter(Boolean).join(' '));
  const clauses = line.replace(CLAUSE_START, ' , ').split(/ ?, ?/).filter(Boolean);
  const at = clauses.findIndex((clause) => clause.includes('V'));
  const own = clauses[at] ?? '';
  const said = terms[focus.from]?.word ?? '';
  const acts =
    kind === 'interrupt' ||
    isVerbOfAction(terms, focus.from) ||
    (written !== undefined && [written[0], /^[a-z]+/.exec(name)?.[0]].some((word) => ACTIONS.has(word ?? '')));
  return {
    line,
    clauses: clauses.toSpliced(at, 1),
    /** The clause with `V` in it, and all that comes before and after that clause. */
    own,
    before: clauses.slice(0, at).join(' , '),
    after: clauses.slice(at + 1).join(' , '),
    /** An `action` is done, a `value` is stored, and a `topic` only leads to where it is dealt with. */
    sort: kind === 'value' ? kind : acts ? ('action' as const) : ('topic' as const),
    requested: holds(REQUEST, own),
    /** The caller's first word for the choice, where the author wrote another form of it. */
    inflected: said === written?.[0] ? '' : said,
  };
}

export const OPENERS = '(?:(?:so|and|but|okay|well|hi|hello|sorry|please|yes|yeah|no|oh|just|actually) )*';
const CONDITION = anyOf(
  '(?<!(?:tell me|know|see|check|ask|wondering|wonder|find out|sure) )(?:if|whether)',
  'unless|in case|(?:as|so) long as|provided|providing|assuming|supposing|^suppose|depending|depends|only (?:when|after|once)',
  String.raw`(?<!\bhow (?:much )?long.*)(?:before|after|once|until|(?<!(?:me|know) )when) (?:i|we|you) (?:\w+ ){0,2}V|V\b[^,]* (?:once|after|when|as soon as) (?:i|we|you|it|my|the)`,
);
const TENTATIVE = anyOf(
  '(?:^|(?<!if ))(?:i|we) could(?! use| do with)|wish (?:i|we)|at (?:least|most)|might|maybe|perhaps|possibly|(?:i|we) may|(?:thinking|thought|think) (?:about|of)|considering|debating|tempted|unsure|undecided',
  'not (?:sure|certain|decided|yet|now|today|right now|just yet)|(?:will|would) probably|need (?:more |some )?time to|than (?:\\w+ )?V|someday|1 of these days|could be|some day|1 day|eventually|at some point|in (?:the )?future',
  '(?:another|some other) time|almost|nearly|(?<!(?:for|a|the|to|until|something|anything|bit|little) )later',
);
const BOUNDED = /\b(?:after|before|up to|under|above|below) (?:the )?V/;
const PUT_OFF =
  /\b(?:i|we) (?:will|am going to|are going to|can|could|usually|always|normally|plan to)\b.*\bV\b.*(?<! for)(?<! for the) (?:tomorrow|tonight|next \w+|(?:on )?\w+day|in person|online|myself|elsewhere|at the \w+)\b|\b(?:i|we) (?:usually|always|normally|often|sometimes)\b|\bcall (?:back|again)\b.*\bV/;
const BYGONE = anyOf(
  '(?:i|we) (?:have |had |did )?already|^already|(?:i|we) (?:have|had|did) .*already',
  '(?:was|were) (?:going|about|supposed|meant|planning) to|(?:was|were) (?:at|in|with) (?:\\w+ )?V|(?:talked|spoke|spoken) (?:to|with)|(?:tried|used|forgot) to|meant to(?! say)|tried V|(?:should|would|could) have|(?:i|we) (?:did|had to) V|(?:done|finished) (?:with )?V|(?:thanks|thank you|sorry) for (?:\\w+ )?V',
);
const LONG_AGO = /\b(?:yesterday|ago|earlier|last (?:\w*day|night|week|month|year|time))\b/;
const REPORTED = anyOf(
  String.raw`(?<=\w )(?<!\b(?:i|we|just|have|had|really|also|only|actually|and|hi|hello|yes|yeah) )(?:said|says|told|tells|wants|wanted|asked|thinks|suggest(?:s|ed)|recommend(?:s|ed)|advised|insists)`,
  `(?:i|we) (?:was|were|have been|got) (?:told|asked|advised)|(?:${PEOPLE}) (?:would (?:like|prefer|rather)|(?:needs?|wants?|has|have|is going) to|will|likes|prefers)`,
);
const NOT_DONE =
  /\b(?:not|cannot|never|without|nothing to|avoid|unable|refuse|undo|no (?:need|reason|point|way|intention|plans?))\b.*\bV|\b(?:have|got|is) no V/;
const NOT_WANTED =
  /\bV\b.* (?:not (?:be )?(?:what|needed|necessary|it|why|the (?:1|problem|issue|reason)|for me|an option)|unnecessary)\b/;
const LIMITED = /^(?:but|although|though) (?:not|only|first|i (?:cannot|do not|will not|am not))\b/;
const TAKEN_BACK =
  /\b(?:just kidding|never mind|forget (?:it|that)|or not|changed my mind|or (?:should|shall) i)(?: please)?(?: , thanks)?$/;
/** Questions about what an option is, costs or leads to. */
const INQUIRY = anyOf(
  'what (?:would |will )?happens?|what (?:does|do|would|will) .*V.* (?:mean|do|involve|cover|include|cost)|difference|what is .*V (?:for|about)$',
  `why (?:would|should|do|must) (?:i|we)|^${OPENERS}(?:should (?:i|we)|do (?:i|we) (?:really |still )?(?:need|have) to|must i|is it (?:my )?V|what is (?:an? )?V(?= please|$))`,
  '(?:fee|charge|cost|penalty|price)s? (?:to|for|of) (?:\\w+ )?V',
);
const TERMS_OF = /\bV (?:policy|policies|fees?|charges?|penalty|deadline|rules|terms)\b/;
const HOW_TO = /\bhow (?:to|(?:do|can|would) (?:i|we))\b/;
const QUESTION = new RegExp(
  String.raw`^${OPENERS}(?:(?:what|why|when|where|who|which|how)\b|(?:is|are|was|were|am|does|did|has|should|shall)\b(?! (?:not|going|looking|calling|trying|hoping)\b)|(?:do|have) (?:i|we|you|they)\b|(?:will|would|can|could) (?:it|that|there|they|my|the)\b|(?:will|would) (?:i|we)\b)|\b(?:tell me|know|ask|asking|wondering|curious|explain|see|check|find out) (?:if|whether|what|why|when|where|how)\b`,
);
const ASKS_ABOUT =
  /\b(?:questions?|information|info|know|tell me|ask|asking|wondering|curious)(?: more)? (?:about|on|regarding)\b.*\bV/;
/** Questions that ask for the thing itself. */
const ASKS_FOR_TOPIC =
  /\b(?:what|which) (?:the |\w+ )?V|\bwhere (?:do|can) i\b|\b(?:what|where|when|who|how(?: much| many)?)(?: time)? (?:is|are|was)(?: \w+){0,3} V|\b(?:my|our) (?:\w+ )?V|\bV (?:is|are)$|\b(?:is|are) there (?:\w+ ){0,2}V|\bdo you have (?:\w+ ){0,2}V/;
const ASKS_FOR_SOMEONE = /\bis there (?:an?|any) (?:\w+ )?V(?: (?:available|there|i (?:can|could) .*))?$/;

function isQuestion({ own, after, sort }: Reading, named: boolean): boolean {
  if (sort === 'topic') return named && QUESTION.test(own) && !ASKS_FOR_TOPIC.test(own);
  // The examples have matched the whole sentence, and whoever asks how to do a thing wants it done.
  if (!named && HOW_TO.test(own)) return false;
  const followUp = named && after.split(' , ').some((clause) => QUESTION.test(clause));
  return (QUESTION.test(own) && !ASKS_FOR_SOMEONE.test(own)) || ASKS_ABOUT.test(own) || followUp;
}

function isBygone({ own, sort, requested, inflected }: Reading, named: boolean): boolean {
  // "I need it cancelled" asks for it.
  const done =
    sort === 'action' &&
    isPast(inflected) &&
    (named || /^(?:i|we) (?:have |had |just )*V/.test(own)) &&
    !(requested && !/\b(?:i|we|you|was|been|have|has|is) V/.test(own));
  const complains = sort === 'topic' && (!named || own.split(' ').some((word) => TROUBLE.has(word)));
  const states = !requested && !complains;
  const dated = states && LONG_AGO.test(own) && !QUESTION.test(own) && !/^V (?!(?:my \w+ )?last time)/.test(own);
  const told =
    named && states && /\b(?:i|we) (?:just )?(?:got|had|called|rang|have had|have been) (?:\w+ )?V/.test(own);
  return done || dated || told || (holds(BYGONE, own) && !(requested && /\bV\b.*\balready\b/.test(own)));
}

/** Each way in which the utterance speaks of a choice without asking for it. */
export function doubtsIn(naming: Naming): Doubt[] {
  const reading = read(naming);
  const { line, own, before, after, sort, requested } = reading;
  const named = naming.written !== undefined;
  const ownWish = holds(new RegExp(`^${OPENERS}${WANTS}`), own);
  const lead = own.replace(/V.*/, '');
  const alters = /^(?:pay|change|update|renew)/.test(naming.terms[naming.focus.from]?.word ?? '');
  const asksTerms = (sort !== 'topic' && /\bhow much\b.*V/.test(own)) || (TERMS_OF.test(own) && !alters);
  const hedged = holds(TENTATIVE, requested || naming.kind === 'interrupt' ? own : line);
  const found: Record<Doubt, boolean> = {
    inquiry: holds(INQUIRY, own) || (named && asksTerms),
    condition: holds(CONDITION, line) || LIMITED.test(after) || (named && sort !== 'topic' && /^but\b/.test(after)),
    reported:
      holds(REPORTED, ownWish ? lead : `${before} ${lead}`.trim()) ||
      /\bV (?:said|says|told|sent|asked|called)\b/.test(own),
    negation: (sort !== 'topic' && NOT_DONE.test(own)) || NOT_WANTED.test(own) || TAKEN_BACK.test(line),
    tentative: hedged || (sort === 'action' && PUT_OFF.test(own)) || (sort !== 'topic' && BOUNDED.test(own)),
    question: isQuestion(reading, named),
    past: isBygone(reading, named),
  };
  return (Object.keys(found) as Doubt[]).filter((doubt) => found[doubt]);
}

export const isAsking = (terms: Term[]): boolean => QUESTION.test(terms.map(({ word }) => word).join(' '));

export const isRequesting = (terms: Term[]): boolean => holds(REQUEST, terms.map(({ word }) => word).join(' '));

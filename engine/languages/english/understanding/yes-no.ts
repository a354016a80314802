import type { Answer, Question } from '../../../understanding/language/findings.js';
import { isBreak, isWord, wordSet } from '../../../understanding/language/words.js';
import { STALLS } from './check-in.js';
import { ACTIONS, ACTIONS_OR_THINGS, VERB_KINDS } from './requests.js';
import { anyOf, GREETING, isFiller } from './words.js';

const ENDING = wordSet(VERB_KINDS.end);
const REMOVING = wordSet(`${VERB_KINDS.end} ${VERB_KINDS.undo} ${VERB_KINDS.lock} release`);
const CHANGING = wordSet(VERB_KINDS.change);
const OFFER =
  /\b(?:(?:shall|should|can|may) (?:i|we)|(?:would you like|do you (?:want|wish|need)|(?:are you )?(?:sure you want|ready)|^want)(?: (?:me|us))?(?: to)?)(?: go ahead and)? (?:(?:still|also|just) )?(\w+)/;

type Asking = ReturnType<typeof askingOf>;

/** What a yes or no question is after. The same words answer each kind differently. */
function askingOf({ sentence, asks }: Question) {
  const line = sentence.join(' ');
  const [offer = '', next = ''] = OFFER.exec(line) ?? [];
  const verb = /\b(?:i|we|to|and) (?:(?:still|also|just) )?\w+$/.test(offer) ? next : undefined;
  const deed = asks('keep') ? '' : (verb ?? sentence[0] ?? '');
  return {
    /** It offers to do something: "Shall I book it?". */
    offers: offer !== '',
    /** It asks for leave, which "that's okay" gives: "May I text you?". */
    permits: /^(?:can|may) (?:i|we) (?!help|get you|offer|interest)/.test(line.slice(line.indexOf(offer))),
    /** What it offers alters something that the caller has, or takes it away: "Shall I cancel your visit?". */
    alters: REMOVING.has(deed) || CHANGING.has(deed),
    removes: REMOVING.has(deed),
    /** Whether a word is another for the verb of taking away: "end" for "cancel". */
    isSynonym: (word: string) => ENDING.has(deed) && ENDING.has(word),
    /** It asks what has happened: "Have you been here before?". */
    recalls: /^(?:have|did) you\b/.test(line),
    isVerb: (word: string) => word === verb || ((ACTIONS.has(word) || ACTIONS_OR_THINGS.has(word)) && asks(word)),
  };
}

/** In these, an echo of the question reads as `E`. */
const THING = '(?:(?:the|my|our|that|this|an?|some) )?(?:E|it|1)';
const KEEPS = anyOf(
  `(?<!(?:not|cannot|never)(?: \\w+){0,2} )(?:(?:i|we) (?:will|want to|would (?:like to|rather)) )?(?:keep|leave) (?:${THING}|that)(?: as it is| as is| alone)?`,
);
const WANTS = anyOf(
  `(?<!(?:not|cannot|never) )(?:(?:want|need|take|have|make|confirm|like|love|get) ${THING}|(?:will be|am|are) (?:there|going(?! to)|coming)|see you|continue|stay)`,
);
const HAS = anyOf(`(?:i|we) (?:already )?(?:have got|have|got) (?:${THING}|that|some)`);
const WAVES_AWAY =
  /^(?:(?:oh|well|um|uh|,) )*(?:(?:that|it) is (?:okay|alright|all right)|it is fine|you are (?:fine|okay|alright|all right|good))(?= [,.]|$| thanks?\b| though| i am)/;
const ACCEPTS =
  /^(?:(?:oh|well|um|uh|yes|yeah|,) )*(?:(?:please|you (?:can|may)|i (?:would|had) better|go on(?: then)?|(?:(?:i|we|you) )?(?:might|may) as well)(?: please)?)(?: \.)?$/;
const HAPPENED = /^(?:i|we) have (?:E|been)(?: (?:E|here|there|before))+/;
const HOW_OFTEN = anyOf(
  '(?:a (?:couple|few)(?: of)?|many|several|lots of|\\d+) times|once|twice|last (?:week|month|year)|(?:a (?:while|year|month)|(?:a few |\\d+ )?(?:years|months|weeks)) ago',
);
const FIRST_TIME = /(?<=^(?:no|nope)(?: ,)? )(?:(?:this|it) is )?(?:my )?(?:1th|E) (?:time|visit)/;

/** Puts a yes or a no in place of the phrases that are one only at this kind of question. */
function inLightOf(line: string, { offers, permits, alters, recalls }: Asking): string {
  if (recalls) {
    const told = line.replace(HAPPENED, 'yes').replace(FIRST_TIME, 'please');
    return /^(?:yes|yeah|yep)\b/.test(told) ? told.replace(HOW_OFTEN, 'please') : told;
  }
  const kept = alters ? line.replace(KEEPS, 'nope') : line;
  if (!offers) return kept;
  const accepted = kept.replace(ACCEPTS, 'okay');
  return permits ? accepted : accepted.replace(WAVES_AWAY, kept === line ? 'not inclined' : 'please');
}

/** Whether the caller speaks as one who wants what they have: "I'll take the appointment", "I have insurance". */
function wantsNoChange(line: string, heard: string[], { offers, removes, isVerb }: Asking): boolean {
  if (heard.some(isVerb) || (removes && heard.some((word) => REMOVING.has(word.replace(/l?ed$/, ''))))) return false;
  return (removes && line.search(WANTS) >= 0) || (offers && line.search(HAS) >= 0);
}

const DOUBT = new RegExp(
  String.raw`\b(${[
    'maybe|perhaps|possibly|might|may be|could be|could go|depends|unsure|uncertain|undecided|unclear|either|both|neither',
    'no (idea|clue|opinion|preference|comment|way (to|of))|who knows|beats me|on the fence|hard to (say|tell)|sort of|kind of',
    String.raw`(not|cannot|never) (\w+ ){0,3}(sure|certain|positive|know|decided?|remember|recall|understand|aware|clear|confident)`,
    String.raw`(cannot|not able to|could not|unable to) (\w+ )?(say|tell|answer|choose|confirm|hear)|not (\w+ ){0,2}(answer|idea|clue|catch|hear)|not have (that|the) information`,
    '(yes|true|right) (or|and) (no|not|false|wrong)|or not|whether',
  ].join('|')})\b`,
);
/** Set phrases whose words mislead, and what each comes to. */
const IDIOMS: [RegExp, string][] = [
  [
    /\b(no (problem|worries|doubt|objections?)|(do not see )?why not|without a doubt|(do|would) not mind|cannot wait|not agree more)\b/g,
    'sure',
  ],
  [
    /\b(uh (- )?huh|mm+ (- )?hmm+|mhm+|you bet|you got it|spot on|go ahead|go for it|of course|by all means|100 percent|sure thing|lock it in|sign me up|put me down|count me in|okey dokey|sounds like a plan|very kind|love 1|10 (- )?4)\b(?! not)/g,
    'indeed',
  ],
  [
    /\b(uh (- )?uh|nuh (- )?uh|no way|of course not|by no means|no thanks?|no good|far from it|never mind|forget it|i (will )?pass|i doubt)\b/g,
    'nope',
  ],
  [
    /\b(think|believe|guess|suppose|say|hope|afraid) so\b|\b(please do|do it|that is (it|the 1)|(that|this) 1$|do (that|so)|that works|it works|works for me|will do|will work|like that|love to|the case|a fact)\b/g,
    'okay',
  ],
  [
    /^(?:\w+ , )?(i|it|we|that|they|he|she) (do|did|does|am|is|was|are|have|has|will|would|can)( please)?( \.)?$/g,
    'okay',
  ],
  [/\bright (now|away|here|there)\b/g, 'now'],
  [/\bi am (fine|good|okay|alright|all right|all set|all good) (, )?thank(s| you)\b/g, 'nope'],
  // Said of an offer, this turns it down. Said of oneself, it is a yes.
  [/^(oh |well |um )?(, )?i am (fine|good|okay|alright|all right|all set|all good)( \.)?$/g, 'not inclined'],
  [
    anyOf(
      'if (?:you (?:do|would) sure|you (?:can|could|would|like|please|want)(?= [,.]|$| please)|possible|(?:that|it) is (?:okay|alright|possible))',
      '(?:but )?thank(?:s| you)(?: (?:very|so) much| a lot)?(?: for (?:asking|offering|checking|calling|your help))?(?: though| anyway)?',
      'that is my (?:name|address|email|number|phone number)|call me|(?<!let )you know',
      `${GREETING}|makes? sense`,
    ),
    'please',
  ],
];

const YES = wordSet('yes yeah yea yep yeap yup yah ya aye yessir affirmative');
const NO = wordSet('no nope nah naw nada nay negative negatory');
const AGREES = wordSet(
  'correct true accurate agree agreed confirm confirmed accept approve approved valid exactly precisely indeed right factual',
);
const DISAGREES = wordSet(
  'wrong incorrect false untrue inaccurate invalid disagree mistaken mistake erroneous decline deny denied reject refuse cancel lie',
);
/** Alone these mean yes, but they yield to any no: "absolutely not", "no, I'm fine". */
const ASSENTS = wordSet(
  'okay alright sure fine good great perfect absolutely definitely certainly totally surely roger positive obviously excellent awesome wonderful lovely brilliant fantastic cool super gladly',
);
const NEGATORS = wordSet('not never cannot hardly');
const ABOUT_ANSWERS =
  wordSet(`answer response statement information believe case all very quite really completely entirely
  much time way seems appears looks turns afraid sir madam maam truth vote definite resounding hard hell heck ahead proceed
  continue nice happy glad still course fact speaking everything anything nothing necessary needed interested pretty
  suppose reckon afterall lot alot bye goodbye cheers ta mate man dear done ready set moment spelling spelled helpful handy useful kind appreciate ooh idea best suits bother worry`);
/** Fillers of a menu that say when or which, and so add something to a yes. */
const RIDERS = wordSet(
  'today next first again more also too instead rather latest option wait see check ask call hear tell know talk speak question',
);

/** What sets a limit to a yes, or hangs it on something. */
const QUALIFIES = anyOf(
  'but|except|although|though|however|only|apart from|other than|instead|rather|other|different|another|change|make (?:it|that)|actually \\d+',
  'think (?:about|it over)|up to|let you know|get back|later|after|before|until|once|when|first|1th|yet|eventually|not|cannot|never',
);
const CONDITIONAL = anyOf('if|unless|provided|providing|assuming|(?:as|so) long as|in case|on condition|subject to');
const ASKS =
  /\b(?:(?:what|why|who|how|where|when|which)(?: \w+)? (?:is|are|do|does|did|will|would|can|about)\b(?! [.,]|$)|how much)|(?:^|[,.] |\b(?:yes|yeah|okay|sure|and|so) )(?:is|does|will|are|do|can|could) (?:it|that|there|i|you|they) \w/;

/** Whether a word belongs to the answer itself, and so is no new value. */
const isAnswerWord = (word: string): boolean =>
  [YES, NO, AGREES, DISAGREES, ASSENTS, NEGATORS, ABOUT_ANSWERS].some((words) => words.has(word));

const isStray = (word: string | undefined): boolean =>
  word !== undefined && isWord(word) && word !== 'E' && (!isFiller(word) || RIDERS.has(word)) && !isAnswerWord(word);

interface Votes {
  /** "Yes" and "no" themselves, then judgements such as "correct", then hints. */
  said: boolean[];
  judged: boolean[];
  hinted: boolean[];
  /** The words that cast no vote, and negate none. */
  rest: string[];
}

function votesIn(words: string[]): Votes {
  const votes: Votes = { said: [], judged: [], hinted: [], rest: [] };
  let negated = false;
  for (const [at, word] of words.entries()) {
    const judges = AGREES.has(word) || DISAGREES.has(word);
    if (isBreak(word) || word === 'but') negated = false;
    else if (NEGATORS.has(word)) {
      negated = true;
      votes.hinted.push(false);
    } else if (YES.has(word)) votes.said.push(!negated);
    // In "no heat" the word counts nothing and answers nothing.
    else if (word === 'no' && isStray(words[at + 1]) && !/^\d/.test(words[at + 1] ?? '')) votes.hinted.push(false);
    else if (NO.has(word)) votes.said.push(false);
    else if (judges) votes.judged.push(AGREES.has(word) !== negated);
    else if (ASSENTS.has(word)) votes.hinted.push(!negated);
    if (judges && NEGATORS.has(votes.rest.at(-1) ?? '')) votes.rest.pop();
    else if (!judges) votes.rest.push(word);
  }
  return votes;
}

const hasVote = (line: string): boolean => {
  const { said, judged, hinted } = votesIn(line.split(' '));
  return said.length + judged.length + hinted.length > 0;
};

function verdictOf(words: string[], { said, judged, hinted }: Votes): boolean | undefined {
  const spoken = words.filter(isWord);
  const strays = spoken.filter((word) => isStray(word) && !/^\d/.test(word)).length;
  const opener = spoken[0] ?? '';
  if (said.length > 0) {
    // "Yeah, no" and "yeah, that's wrong" open with a mere acknowledgement.
    const acknowledged = /^(yeah|yea|ya)$/.test(opener) && said.length + judged.length > 1;
    const all = [...said.slice(acknowledged ? 1 : 0), ...judged];
    const [yes = false] = all;
    const opens = YES.has(opener) || NO.has(opener);
    return all.every((vote) => vote === yes) && (opens || strays <= 3) ? yes : undefined;
  }
  const [verdict] = judged;
  if (verdict !== undefined) return judged.every((vote) => vote === verdict) && strays <= 2 ? verdict : undefined;
  if (hinted.length === 0) return undefined;
  // "Sure, but not today" opens with its answer.
  if (ASSENTS.has(opener) && words.includes('but')) return true;
  return strays <= 1 || (ASSENTS.has(opener) && hinted.every(Boolean)) ? hinted.every(Boolean) : undefined;
}

/** These hold a word of yes, and give none. */
const PASSING =
  /\b(?:good|great|nice) to\b|^(?:good|right) (?:question|thing)|\b(?:(?:he|she|they|you) (?:said|says?|means?)|want me to say|was going to)\b|^(?:it|that) was (?:fine|good|great)|\b(?:so|and|what)(?: um| uh)?$/;
/** What callers add to a no, and that only makes it firmer. */
const DECLINING = anyOf(
  'not (?:today|yet|again|this time|anymore|any more)|rather not|changed my mind|leave (?:it|that)|(?:i will )?call (?:you )?back(?: later)?|(?:try|start) (?:again|over)|terrible|awful|not need 1|not (?:work|suit)',
  // A reason given for it.
  '(?<=^(?:no|nope|nah)(?: please)? )(?:i|we) (?:will|have|am|do not|already|can)[a-z ]*',
);

function read(heard: string[], question: Question): Answer | undefined {
  const { echoes, asks } = question;
  const asked = askingOf(question);
  // An echo of the question reads as `E`. "Cancel it" is no refusal when that was the offer.
  const marked = heard.map((word, at) => {
    if (asked.isSynonym(word)) return 'E';
    const votes = DISAGREES.has(word) ? !asks(word) : isAnswerWord(word);
    return echoes(at) && !votes && (!isFiller(word) || RIDERS.has(word)) ? 'E' : word;
  });
  const whole = IDIOMS.reduce(
    (text, [idiom, meaning]) => text.replace(idiom, meaning),
    inLightOf(marked.join(' '), asked),
  );
  const stalled = whole.split(STALLS);
  if (stalled.length > 1 && !hasVote(stalled.at(-1) ?? '')) return { account: 'stall' };
  const line = stalled.length > 1 ? (stalled.at(-1) ?? '') : whole;
  const corrected = line.split(/\b(?:i mean|i meant|actually|sorry|make that|on 2th thought)\b/).findLast((part) => {
    const { said, judged } = votesIn(part.split(' '));
    return said.length + judged.length > 0;
  });
  const words = line
    .slice(corrected ? line.lastIndexOf(corrected) : 0)
    .trim()
    .split(' ');
  const spoken = words.filter(isWord);
  const bare = spoken.join(' ');
  const opens = YES.has(spoken[0] ?? '') || NO.has(spoken[0] ?? '');
  if (DOUBT.test(bare) && !(opens && /^(yes|no) (, )?both\b/.test(words.join(' ')))) return undefined;
  const asking =
    /^(?:(?:um|uh|er|well|oh|so|sorry) )*(what|why|who|how|where|when|which|(is|was|does|would|will) (it|that|this|yes)|(can|could|are|will|would|do) you|(did|should|do|shall|have|am|are|can) (i|we)|did (you|he|she|they))\b/;
  // A question is no answer, unless one follows it.
  if (asking.test(bare) && !/\b(not think|[,.?] (yes|no))\b/.test(words.join(' '))) return undefined;

  const votes = votesIn(words);
  const yes = verdictOf(words, votes);
  const acts = heard.some(asked.isVerb);
  if (yes === undefined) {
    const order = spoken.map((word) => (asked.isVerb(word) ? 'E' : word)).join(' ');
    const orders =
      acts && /^(please |just |let us |you can )*E( it| that| them| (the|my) E)?( E| now)?( please)?$/.test(order);
    return orders || bare === 'please' ? { yes: true, account: orders ? 'plain' : 'unexplained' } : undefined;
  }
  const rest = votes.rest.join(' ');
  if (rest.search(CONDITIONAL) >= 0) return { yes, account: 'qualified' };
  if (yes && (rest.search(QUALIFIES) >= 0 || ASKS.test(rest))) return { yes, account: 'qualified' };
  // "No, book it" says both. "Don't cancel" refuses something that was not offered.
  const negated = spoken.some((word) => NEGATORS.has(word));
  const stays = wantsNoChange(marked.join(' '), heard, asked);
  const contrary = yes ? stays || (negated && spoken.includes('cancel')) : spoken.includes('E') && !negated && !stays;
  // "Okay, sorry" and "yes, hello" may be said by one who has not heard the question.
  const adrift = /\b(?:hello|pardon)$/.test(bare) || (votes.said.length === 0 && /\bsorry$/.test(bare));
  const explained = yes
    ? !spoken.some(isStray) && !PASSING.test(bare) && !adrift
    : !bare.replace(DECLINING, '').split(' ').some(isStray);
  return { yes, account: explained && !contrary ? 'plain' : 'unexplained' };
}

const TRIMMINGS = wordSet(
  'that it is was i said meant sorry um uh thanks thank you should be but actually and well oh',
);

/** A language's rules for yes and no. Each takes words with numerals and marks. */
export const answers = {
  /** Undefined when the caller is unsure, says both, or talks of something else. */
  read,
  isAnswerWord,
  /** Where the words after the answer and its trimmings begin, or -1: "no, that's wrong, it's Dana" leaves "Dana". */
  restFrom(words: string[]) {
    const first = words.findIndex((word) => isWord(word) && !isAnswerWord(word) && !TRIMMINGS.has(word));
    // The "one" of "a different one" is no digit.
    if (/^(?:use |try )?(?:a |the )?(?:different|other|another|new) 1\b/.test(words.slice(first).join(' '))) return -1;
    // What leads into it belongs to it: "not four", "happy hour", "oh five", "-5".
    const leads = (word: string) =>
      word === 'not' || ABOUT_ANSWERS.has(word) || (/^\d/.test(words[first] ?? '') && /^(oh|[-+$£€])$/.test(word));
    return first < 0 ? first : words.slice(0, first).findLastIndex((word) => !leads(word)) + 1;
  },
  opensWithNo: (words: string[]) => NO.has(words[0] ?? ''),
  introducesName: (words: string[]) => /\b(name|it) is\b/.test(words.join(' ')),
  /** What to bias a recogniser toward. */
  commonest: {
    yes: ['yes', 'yeah', 'yep', 'correct', 'yes please', "that's right", 'okay', 'sure'],
    no: ['no', 'nope', 'no thanks', 'wrong', "that's wrong"],
  },
  /** The reply to an answer with a rider. */
  plainly: 'I need a plain yes or no for this one.',
};

import { isFiller } from './language/english/common-words.js';
import { isBreak, isWord, wordSet } from './tokens.js';

const DOUBT = new RegExp(
  String.raw`\b(${[
    'maybe|perhaps|possibly|might|may be|could be|could go|depends|unsure|uncertain|undecided|unclear|either|both|neither',
    'no (idea|clue|opinion|preference|comment|way (to|of))|who knows|beats me|on the fence|hard to (say|tell)|sort of|kind of',
    String.raw`(not|cannot|never) (\w+ ){0,3}(sure|certain|positive|know|decided?|remember|recall|understand|aware|clear|confident)`,
    String.raw`(cannot|not able to|could not|unable to) (\w+ )?(say|tell|answer|choose|confirm|hear)|not (\w+ ){0,2}(answer|idea|clue|catch|hear)`,
    '(yes|true|right) (or|and) (no|not|false|wrong)|or not|whether',
  ].join('|')})\b`,
);
/** Set phrases whose words mislead, and what each comes to. */
const IDIOMS: [RegExp, string][] = [
  [
    /\b(no (problem|worries|doubt|objections?)|why not|without a doubt|(do|would) not mind|cannot wait|not agree more)\b/g,
    'sure',
  ],
  [
    /\b(uh (- )?huh|mm+ (- )?hmm+|mhm+|you bet|you got it|spot on|go ahead|go for it|of course|by all means|10 (- )?4)\b(?! not)/g,
    'indeed',
  ],
  [
    /\b(uh (- )?uh|nuh (- )?uh|no way|of course not|by no means|no thanks?|no good|far from it|never mind|forget it|i (will )?pass|i doubt)\b/g,
    'nope',
  ],
  [
    /\b(think|believe|guess|suppose|say|hope) so\b|\b(please do|do it|that is it|that works|it works|will do|will work|like that|love to|the case|a fact)\b/g,
    'okay',
  ],
  [
    /^(?:\w+ , )?(i|it|we|that|they|he|she) (do|did|does|am|is|was|are|have|has|will|would|can)( please)?( \.)?$/g,
    'okay',
  ],
  [/\bright (now|away|here|there)\b/g, 'now'],
];

const YES = wordSet('yes yeah yea yep yeap yup yah ya aye yessir affirmative');
const NO = wordSet('no nope nah naw nay negative negatory');
const AGREES = wordSet(
  'correct true accurate agree agreed confirm confirmed accept approve approved valid exactly precisely indeed right factual',
);
const DISAGREES = wordSet(
  'wrong incorrect false untrue inaccurate invalid disagree mistaken mistake erroneous decline deny denied reject refuse cancel lie',
);
/** Alone these mean yes, but they yield to any no: "absolutely not", "no, I'm fine". */
const ASSENTS = wordSet(
  'okay alright sure fine good great perfect absolutely definitely certainly totally surely roger positive obviously excellent',
);
const NEGATORS = wordSet('not never cannot hardly');
const ABOUT_ANSWERS = wordSet(
  'answer response statement believe case all very quite really completely entirely much time way seems afraid sir madam',
);

export interface Answer {
  yes: boolean;
  /** False when it rests on a hint, such as a stray "not" or "good". */
  plain: boolean;
}

/** Whether a word belongs to the answer itself, and so is no new value. */
export const isAnswerWord = (word: string): boolean =>
  [YES, NO, AGREES, DISAGREES, ASSENTS, NEGATORS, ABOUT_ANSWERS].some((words) => words.has(word));

const isStray = (word: string | undefined): boolean =>
  word !== undefined && /^\p{L}/u.test(word) && !isFiller(word) && !isAnswerWord(word);

interface Votes {
  /** "Yes" and "no" themselves, then judgements such as "correct", then hints. */
  said: boolean[];
  judged: boolean[];
  hinted: boolean[];
}

function votesIn(words: string[]): Votes {
  const votes: Votes = { said: [], judged: [], hinted: [] };
  let negated = false;
  for (const [at, word] of words.entries()) {
    if (isBreak(word) || word === 'but') negated = false;
    else if (NEGATORS.has(word)) {
      negated = true;
      votes.hinted.push(false);
    } else if (YES.has(word)) votes.said.push(!negated);
    // In "no heat" the word counts nothing and answers nothing.
    else if (NO.has(word)) (word === 'no' && isStray(words[at + 1]) ? votes.hinted : votes.said).push(false);
    else if (AGREES.has(word) || DISAGREES.has(word)) votes.judged.push(AGREES.has(word) !== negated);
    else if (ASSENTS.has(word)) votes.hinted.push(!negated);
  }
  return votes;
}

/** Undefined when the caller is unsure, says both, or talks of something else. */
export function readAnswer(heard: string[]): Answer | undefined {
  const line = IDIOMS.reduce((text, [idiom, meaning]) => text.replace(idiom, meaning), heard.join(' '));
  const corrected = line
    .split(/\b(?:i mean|i meant|actually|wait|sorry|make that|on 2th thought)\b/)
    .findLast((part) => {
      const { said, judged } = votesIn(part.split(' '));
      return said.length + judged.length > 0;
    });
  const words = (corrected ?? line).trim().split(' ');
  const spoken = words.filter(isWord);
  const opens = YES.has(spoken[0] ?? '') || NO.has(spoken[0] ?? '');
  if (DOUBT.test(spoken.join(' ')) && !(opens && /^(yes|no) (, )?both\b/.test(words.join(' ')))) return undefined;
  if (
    /^(what|why|who|how|where|when|which|(is|was|does) (it|that|this)|(can|could|are|will|would|do) you)\b/.test(
      spoken.join(' '),
    )
  ) {
    // A question is no answer, unless one follows it.
    if (!/\b(not think|[,.?] (yes|no))\b/.test(words.join(' '))) return undefined;
  }

  const { said, judged, hinted } = votesIn(words);
  const strays = spoken.filter(isStray).length;
  if (said.length > 0) {
    // "Yeah, no" and "yeah, that's wrong" open with a mere acknowledgement.
    const acknowledged = /^(yeah|yea|ya)$/.test(spoken[0] ?? '') && said.length + judged.length > 1;
    const all = [...said.slice(acknowledged ? 1 : 0), ...judged];
    const [yes = false] = all;
    return all.every((vote) => vote === yes) && (opens || strays <= 3) ? { yes, plain: true } : undefined;
  }
  const [verdict] = judged;
  if (verdict !== undefined)
    return judged.every((vote) => vote === verdict) && strays <= 2 ? { yes: verdict, plain: strays === 0 } : undefined;
  if (hinted.length === 0) return spoken.join(' ') === 'please' ? { yes: true, plain: false } : undefined;
  return strays <= 1 ? { yes: hinted.every(Boolean), plain: strays === 0 } : undefined;
}

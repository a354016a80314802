import type { Played } from '../../call/input.js';
import type { JobResult } from '../../call/job.js';
import type { ChatMessage } from '../../call/models.js';
import type { Json, JsonObject } from '../../json.js';
import { DEFAULT_TAG } from '../../languages/speaking.js';
import type { Plan, ToolStep } from '../../plan/plan.js';
import { maskText } from '../../sealed.js';
import { sentencesOf } from '../../wording/sentences.js';
import { builtIn, givenText, hasWords, idOf, type Speakable } from '../../wording/speakable.js';
import { STORED_WORDS } from '../../wording/stored-words.js';
import { labelOf } from '../menu.js';
import type { Move, Transition } from '../transition.js';

/** What open conversation keeps for a whole call. */
export interface Conversation {
  /** What was really heard on the line, oldest first. */
  messages: (ChatMessage & { at: number })[];
  /** The last thing said that can be put again as a question. */
  lastReply?: { sentences: string[]; at: number };
  /** The number of the input whose words the Director has not been given yet. */
  unjudged?: number;
  /** Verdicts that have failed in a row. */
  failures: number;
  /** When the line last fell silent. */
  quietSince: number;
  /** Moves made since the caller last spoke. None is made twice, so rules and pipelines cannot chase each other. */
  moves: string[];
  /** Instructions for the Talker's next reply only. */
  notes: string[];
  /** What tools have written to `env`. Secrets are sealed. */
  env: JsonObject;
  /** Each tool that has been tried, with its last request if that succeeded. */
  tried: Record<string, string | null>;
  pipelineOk?: boolean;
  /** Events whose handlers have yet to run. */
  events: string[];
  /** Events whose handlers will now never run to their end. */
  unhandled?: UnhandledEvent[];
}

export interface UnhandledEvent {
  name: string;
  /** The handler's tools that were never sent. */
  notRun: string[];
  begun: boolean;
}

/** What it keeps for one visit. */
export interface Exchange {
  enteredAt: number;
  /** The call has come back from a detour. */
  resumed: boolean;
  turns: number;
  /** In a detour, the last turn in which the caller asked for it again. */
  lingered: number;
  /** The caller has had an answer to their last words. */
  replied: boolean;
  /** When the latest reply or read-back was begun, and whether the caller's last words began after that. */
  askedAt?: number;
  inAnswer: boolean;
  saidVerbatim: boolean;
  /** The steps still to run. `tries` and `refresh` are about the first. */
  steps: ToolStep[];
  /** The event whose handler they are, once the state's own have run. */
  event?: string;
  tries: number;
  refresh?: 'due' | 'done';
  pipelineFailed: boolean;
  /** The kind of job whose result is needed next, and that result if it came while something was being said. */
  awaits?: 'verdict' | 'tool';
  result?: JobResult;
  /** The caller cut in, and the line has yet to say how much they had heard. */
  cutIn: boolean;
  /** Values that are stored only once the caller has said yes to them. */
  toReadBack: { slot: string; value: Json }[];
  /** The exit that the Director chose. */
  chosenExit?: string;
  /** Made once the state's own line has been said. */
  leaving?: Move;
  keys: string;
}

/** Ten minutes of talk. It bounds the call's state and every prompt. */
const MAX_MESSAGES = 40;
const WAITING = [builtIn('hold'), builtIn('stillWorking'), builtIn('thanksForWaiting')];
const APOLOGIES = [builtIn('noInput'), builtIn('noMatch'), builtIn('checkIn'), builtIn('missedThat')];

export const conversationOf = ({ state }: Transition): Conversation =>
  state.conversation ?? {
    messages: [],
    failures: 0,
    quietSince: state.now,
    moves: [],
    notes: [],
    env: {},
    tried: {},
    events: [],
  };

export function updateConversation(transition: Transition, change: Partial<Conversation>): void {
  transition.state.conversation = { ...conversationOf(transition), ...change };
}

export const exchangeOf = ({ visit, state }: Transition): Exchange =>
  visit.exchange ?? {
    enteredAt: state.now,
    resumed: false,
    turns: 0,
    lingered: 0,
    replied: false,
    inAnswer: false,
    saidVerbatim: false,
    steps: [],
    tries: 0,
    pipelineFailed: false,
    cutIn: false,
    toReadBack: [],
    keys: '',
  };

export function updateExchange(transition: Transition, change: Partial<Exchange>): void {
  transition.visit.exchange = { ...exchangeOf(transition), ...change };
}

export function tellTalker(transition: Transition, note: string): void {
  updateConversation(transition, { notes: [...new Set([...conversationOf(transition).notes, note])] });
}

/** By time, since a reply that was cut is reported after the words that cut it. */
function remember(transition: Transition, role: ChatMessage['role'], text: string, at: number): void {
  const { messages } = conversationOf(transition);
  const kept = text === '' ? messages : [...messages, { role, text, at }].sort((a, b) => a.at - b.at);
  updateConversation(transition, { messages: kept.slice(-MAX_MESSAGES), quietSince: transition.state.now });
}

export function rememberWords(transition: Transition, text: string): void {
  if (!transition.plan.talk) return;
  remember(transition, 'user', text, transition.state.now);
  updateConversation(transition, { moves: [] });
}

/** Whether a clip that was played is a sentence of one of these. The Talker's clips, and old histories', have no id. */
const isPartOf = ({ text, partOf }: Played, speech: Speakable[]): boolean =>
  speech.some(
    (one) =>
      partOf === idOf(one) || sentencesOf([one], DEFAULT_TAG, STORED_WORDS).some((sentence) => sentence.text === text),
  );

export const waitingLines = ({ talk }: Plan): Record<'filler' | 'holdLine', Speakable[]> => ({
  filler: talk?.filler === undefined ? [builtIn('hold')] : givenText(talk.filler),
  holdLine: talk?.holdLine === undefined ? [builtIn('stillWorking')] : givenText(talk.holdLine),
});

/**
 * Lines said while waiting, or about an urgent interrupt, are left out, or the Talker would learn to say them.
 * Apologies and reprompts are remembered, but are no part of the reply that is put again.
 */
export function rememberSpeech(transition: Transition, played: Played[]): void {
  const { plan, here } = transition;
  if (!plan.talk || !played[0]) return;
  const at = played[0].startedAt;
  const doubts = plan.interrupts.flatMap((each) =>
    each.urgent ? [builtIn('didYouMean', { label: labelOf(each) }), builtIn('yesOrNoKeys')] : [],
  );
  const skipped = [...Object.values(waitingLines(plan)).flat(), ...WAITING, ...doubts];
  const said = played.filter((clip) => clip.source === 'talker' || !isPartOf(clip, skipped));
  remember(transition, 'assistant', maskText(said.map(({ text }) => text).join(' ')), at);

  const reprompts = [...APOLOGIES, ...(here?.kind === 'collect' ? here.reprompts : [])];
  const sentences = said.flatMap((clip) => (isPartOf(clip, reprompts) ? [] : maskText(clip.text))).filter(hasWords);
  if (sentences.length > 0 && at >= (conversationOf(transition).lastReply?.at ?? 0))
    updateConversation(transition, { lastReply: { sentences, at } });
}

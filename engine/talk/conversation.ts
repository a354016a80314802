import type { Played } from '../input.js';
import type { JobResult } from '../job.js';
import type { Json, JsonObject } from '../json.js';
import { labelOf } from '../machine/menu.js';
import type { Move, Turn } from '../machine/turn.js';
import type { ChatMessage } from '../models.js';
import { didYouMean, PHRASES } from '../phrases.js';
import { maskText } from '../sealed.js';
import { splitSentences } from '../sentences.js';
import type { ToolStep } from './plan.js';

/** What open conversation keeps for a whole call. */
export interface Conversation {
  /** What was really heard on the line, oldest first. */
  messages: (ChatMessage & { at: number })[];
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

export const conversationOf = ({ state }: Turn): Conversation =>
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

export function updateConversation(turn: Turn, change: Partial<Conversation>): void {
  turn.state.conversation = { ...conversationOf(turn), ...change };
}

export const exchangeOf = ({ visit, state }: Turn): Exchange =>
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

export function updateExchange(turn: Turn, change: Partial<Exchange>): void {
  turn.visit.exchange = { ...exchangeOf(turn), ...change };
}

export function tellTalker(turn: Turn, note: string): void {
  updateConversation(turn, { notes: [...new Set([...conversationOf(turn).notes, note])] });
}

/** By time, since a reply that was cut is reported after the words that cut it. */
function remember(turn: Turn, role: ChatMessage['role'], text: string, at: number): void {
  const { messages } = conversationOf(turn);
  const kept = text === '' ? messages : [...messages, { role, text, at }].sort((a, b) => a.at - b.at);
  updateConversation(turn, { messages: kept.slice(-MAX_MESSAGES), quietSince: turn.state.now });
}

export function rememberWords(turn: Turn, text: string): void {
  if (!turn.plan.talk) return;
  remember(turn, 'user', text, turn.state.now);
  updateConversation(turn, { moves: [] });
}

/** Lines said while waiting, or about an urgent interrupt, are left out, or the Talker would learn to say them. */
export function rememberSpeech(turn: Turn, played: Played[]): void {
  const { talk } = turn.plan;
  if (!talk || !played[0]) return;
  const waiting = [talk.filler, talk.holdLine, PHRASES.hold, PHRASES.stillWorking, PHRASES.thanksForWaiting];
  const doubts = turn.plan.interrupts.flatMap((each) =>
    each.urgent ? [didYouMean(labelOf(each)), PHRASES.yesOrNoKeys] : [],
  );
  const skipped = new Set([...waiting, ...doubts].flatMap(splitSentences));
  const said = played.filter(({ text, source }) => source === 'talker' || !skipped.has(text));
  remember(turn, 'assistant', maskText(said.map(({ text }) => text).join(' ')), played[0].startedAt);
}

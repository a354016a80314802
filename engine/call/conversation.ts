import type { Json, JsonObject } from '../json.js';
import type { ToolStep } from '../plan/plan.js';
import type { ChatMessage } from './models.js';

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

/** Where the exchange of turns stands in one visit. */
export interface Exchange {
  turns: number;
  /** In a detour, the last turn in which the caller asked for it again. */
  lingered: number;
  /** The caller has had an answer to their last words. */
  replied: boolean;
  saidVerbatim?: boolean;
  /** When the latest reply or read-back was begun, and whether the caller's last words began after that. */
  askedAt?: number;
  inAnswer?: boolean;
  /** The caller cut in, and the line has yet to say how much they had heard. */
  cutIn?: boolean;
  keys: string;
  /** Values that are stored only once the caller has said yes to them. */
  toReadBack: { slot: string; value: Json }[];
  /** The exit that the Director chose. */
  chosenExit?: string;
  /** The move that is made once the state's own line has been said. */
  leaving?: { to: string; cause: string };
}

/** A visit's tool steps that have yet to end. `sent`, `tries` and `refresh` are about the first. */
export interface Steps {
  due: ToolStep[];
  /** The event whose handler they are, once the state's own have run. */
  event?: string;
  sent?: boolean;
  tries: number;
  refresh?: 'due' | 'done';
  /** The last pipeline of this visit failed. */
  failed?: boolean;
}

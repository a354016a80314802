import type { JobResult } from '../call/job.js';
import type { TimerName } from '../call/stage.js';
import type { Reply } from '../call/state.js';
import type { PlanState } from '../plan/plan.js';
import type { Asked, Failure } from './asking.js';
import type { Next, Transition } from './transition.js';

/** What one kind of state does with each thing that can happen in it. */
export interface Kind<State extends PlanState> {
  enter(transition: Transition, state: State): Next;
  /** A key or an utterance that is no interrupt. Default: it is ignored, since the call is working. */
  hear?(transition: Transition, state: State, reply: Reply): Next;
  /** The question in force. Only a kind that asks has one. */
  question?(transition: Transition, state: State): Asked;
  /** That question got no answer. */
  fail?(transition: Transition, state: State, failure: Failure): Next;
  /** The caller asked to hear it again. Default: the question, or else a hold line. */
  repeat?(transition: Transition, state: State): Next;
  /** Speech has ended. `finished`: it was that of the stage in force, and was not cut. */
  played?(transition: Transition, state: State, finished: boolean): Next;
  /** The job that the call is waiting for has a result, or is past its deadline. */
  settle?(transition: Transition, state: State, result: JobResult): Next;
  /** In place of what timers usually do. */
  timeout?(transition: Transition, state: State, timer: TimerName): Next;
}

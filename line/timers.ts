import type { Stage, TimerName } from '../engine/call/stage.js';
import { earliest } from './output.js';

/** A caller who stops typing for this long has stopped. */
const TYPING_PAUSE_MS = 5_000;
/** Typing holds one timer back for at most this long, which is 80 words at 40 a minute. */
const MAX_TYPING_MS = 120_000;

/** The timers of the stage in force. Each fires at most once. */
export class StageTimers {
  private running: { name: TimerName; at: number } | undefined;
  private deadlineAt: number | undefined;
  private typedAt = -Infinity;

  enter(stage: Stage): void {
    this.running = undefined;
    this.typedAt = -Infinity;
    this.deadlineAt = stage.deadlineAt;
  }

  /** The stage's speech is over. */
  run({ timer }: Stage, now: number): void {
    this.running = timer && { name: timer.name, at: now + timer.afterMs };
  }

  restart(stage: Stage, now: number): void {
    if (this.running) this.run(stage, now);
  }

  typing(now: number): void {
    this.typedAt = now;
  }

  /** With no line, only a job's deadline still means anything. */
  stopForCaller(): void {
    this.running = undefined;
  }

  /** `speakingSince`: when an utterance began whose words have not come. */
  deadline(speakingSince: number | undefined): number | undefined {
    return earliest(this.deadlineAt, this.runsOutAt(speakingSince));
  }

  takeDue(now: number, speakingSince: number | undefined): TimerName | undefined {
    if (now >= (this.deadlineAt ?? Infinity)) {
      this.deadlineAt = undefined;
      return 'deadline';
    }
    if (now < (this.runsOutAt(speakingSince) ?? Infinity)) return undefined;
    const name = this.running?.name;
    this.running = undefined;
    return name;
  }

  /** Only speech that began in time holds a timer back, or a noisy line could hold it for ever. */
  private runsOutAt(speakingSince = Infinity): number | undefined {
    const { running } = this;
    if (!running || running.name === 'hold') return running?.at;
    const at = Math.min(Math.max(running.at, this.typedAt + TYPING_PAUSE_MS), running.at + MAX_TYPING_MS);
    return speakingSince > at ? at : undefined;
  }
}

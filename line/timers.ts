import type { Stage, TimerName } from '../engine/stage.js';
import { earliest } from './outlet.js';

/** The timers of the stage in force. Each fires at most once. */
export class StageTimers {
  private running: { name: TimerName; at: number } | undefined;
  private deadlineAt: number | undefined;

  enter(stage: Stage): void {
    this.running = undefined;
    this.deadlineAt = stage.deadlineAt;
  }

  /** The stage's speech is over. */
  run({ timer }: Stage, now: number): void {
    this.running = timer && { name: timer.name, at: now + timer.afterMs };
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
    return running && (running.name === 'hold' || speakingSince > running.at) ? running.at : undefined;
  }
}

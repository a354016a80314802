import { SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import { joinSamples, loudness } from '../audio/samples.js';

/** Past the longest dictation that the line allows. It takes 1.5 MB. */
const MAX_TURN_MS = 95_000;
/** Sound 20 dB under the turn's loudest is the room, not the caller. */
const QUIET_SHARE = 0.1;

/** The audio of one turn so far. */
export class TurnAudio {
  readonly pieces: Int16Array[] = [];
  private length = 0;

  /** False when the turn is full. */
  add(samples: Int16Array): boolean {
    if (this.length + samples.length > MAX_TURN_MS * SAMPLES_PER_MS) return false;
    this.pieces.push(samples.slice());
    this.length += samples.length;
    return true;
  }

  get durationMs(): number {
    return this.length / SAMPLES_PER_MS;
  }

  /** From the piece with this index on. */
  samples(from = 0): Int16Array {
    return joinSamples(this.pieces.slice(from));
  }

  isQuietFrom(piece: number): boolean {
    const levels = this.pieces.map(loudness);
    return Math.max(0, ...levels.slice(piece)) <= QUIET_SHARE * Math.max(0, ...levels);
  }
}

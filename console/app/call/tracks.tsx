import { memo } from 'react';
import type { CallDetail, Channel, Peaks } from '../../api/types.js';
import { clock } from '../ui/format.js';

/** The stretch of the call that is on screen. */
export interface Stretch {
  fromMs: number;
  lengthMs: number;
}

/** Keys are among the spans too, and are drawn as keys. */
const KEY_SPAN = /^\[[^\]]+\]$/;
const BARS = 400;
const TICK_STEPS_SEC = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const MAX_TICKS = 14;
/** Anything narrower than this share of the width could show no letter, and a long call has thousands. */
const MIN_SHARE = 0.002;

export const leftOf = (ms: number, { fromMs, lengthMs }: Stretch): string => `${(100 * (ms - fromMs)) / lengthMs}%`;

interface Piece {
  start: number;
  end: number;
  text: string;
  className?: string;
}

function Pieces({ pieces, stretch, className }: { pieces: Piece[]; stretch: Stretch; className: string }) {
  const { fromMs, lengthMs } = stretch;
  const visible = pieces
    .map((piece) => ({ ...piece, start: Math.max(piece.start, fromMs), end: Math.min(piece.end, fromMs + lengthMs) }))
    .filter(({ start, end }) => end - start > lengthMs * MIN_SHARE);
  return (
    <div className={`pieces ${className}`}>
      {visible.map(({ start, end, text, className: own }) => (
        <span
          key={`${start} ${end} ${text}`}
          className={own}
          title={text}
          style={{ left: leftOf(start, stretch), width: leftOf(fromMs + end - start, stretch) }}
        >
          {text}
        </span>
      ))}
    </div>
  );
}

function Waveform({ peaks, channel, stretch }: { peaks: Peaks; channel: Channel; stretch: Stretch }) {
  const indexAt = (bar: number) => (stretch.fromMs + (bar * stretch.lengthMs) / BARS) / peaks.step_ms;
  const bars = Array.from({ length: BARS }, (_, bar) => {
    const peak = Math.max(0, ...peaks[channel].slice(Math.floor(indexAt(bar)), Math.ceil(indexAt(bar + 1))));
    // The square root keeps a quiet caller visible beside a loud prompt.
    const half = Math.max(1, 5 * Math.sqrt(peak));
    return `M${bar + 0.5},${50 - half}v${2 * half}`;
  });
  return (
    <svg
      className="waveform"
      viewBox={`0 0 ${BARS} 100`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`Waveform: ${channel}`}
    >
      <path d={bars.join('')} />
    </svg>
  );
}

function Ruler({ stretch }: { stretch: Stretch }) {
  const stepMs = 1000 * (TICK_STEPS_SEC.find((step) => stretch.lengthMs / (step * 1000) <= MAX_TICKS) ?? 3600);
  const first = Math.ceil(stretch.fromMs / stepMs);
  const ticks = Array.from({ length: MAX_TICKS + 1 }, (_, index) => (first + index) * stepMs);
  return (
    <div className="pieces ruler">
      {ticks.map((ms) => (
        <span key={ms} style={{ left: leftOf(ms, stretch) }}>
          {clock(ms)}
        </span>
      ))}
    </div>
  );
}

interface TracksProps extends Stretch {
  call: CallDetail;
  peaks: Peaks | undefined;
  source: 'live' | 'backup';
}

/** The visits, then each side's sound and words. They are drawn again only when the stretch moves. */
export const Tracks = memo(function Tracks({ call, peaks, source, ...stretch }: TracksProps) {
  const visits = call.visits.map(({ entered_ms, left_ms, visit_id, kind }) => ({
    ...{ start: entered_ms, end: left_ms ?? Number.POSITIVE_INFINITY },
    ...{ text: visit_id, className: `kind-${kind}` },
  }));
  const keys = call.rows.filter(({ trigger, at_ms }) => {
    const onScreen = at_ms >= stretch.fromMs && at_ms <= stretch.fromMs + stretch.lengthMs;
    return onScreen && trigger.kind === 'key';
  });
  const wordsOf = (channel: Channel) =>
    call.spans
      .filter((said) => said.channel === channel && said.source === source && !KEY_SPAN.test(said.text))
      // Typed words take no time, and would have no width.
      .map(({ start_ms, end_ms, text }) => ({
        start: start_ms,
        end: end_ms > start_ms ? end_ms : start_ms + 1500,
        text,
      }));
  return (
    <>
      <Pieces pieces={visits} stretch={stretch} className="states" />
      {(['caller', 'riff'] as const).map((channel) => (
        <div key={channel} className={`track ${channel}`}>
          {peaks && <Waveform peaks={peaks} channel={channel} stretch={stretch} />}
          <Pieces pieces={wordsOf(channel)} stretch={stretch} className="said" />
          {channel === 'caller' &&
            keys.map(({ index, at_ms, trigger }) => (
              <kbd key={index} style={{ left: leftOf(at_ms, stretch) }}>
                {trigger.heard?.slice(0, 1)}
              </kbd>
            ))}
        </div>
      ))}
      <Ruler stretch={stretch} />
    </>
  );
});

import { memo } from 'react';
import type { CallDetail, Channel, Peaks } from '../../api/types.js';
import { clock } from '../ui/format.js';

/** The part of the call that is on screen. */
export interface TimeRange {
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

export const leftOf = (ms: number, { fromMs, lengthMs }: TimeRange): string => `${(100 * (ms - fromMs)) / lengthMs}%`;

interface Segment {
  start: number;
  end: number;
  text: string;
  className?: string;
}

function Segments({ segments, range, className }: { segments: Segment[]; range: TimeRange; className: string }) {
  const { fromMs, lengthMs } = range;
  const visible = segments
    .map((segment) => ({
      ...segment,
      start: Math.max(segment.start, fromMs),
      end: Math.min(segment.end, fromMs + lengthMs),
    }))
    .filter(({ start, end }) => end - start > lengthMs * MIN_SHARE);
  return (
    <div className={`pieces ${className}`}>
      {visible.map(({ start, end, text, className: own }) => (
        <span
          key={`${start} ${end} ${text}`}
          className={own}
          title={text}
          style={{ left: leftOf(start, range), width: leftOf(fromMs + end - start, range) }}
        >
          {text}
        </span>
      ))}
    </div>
  );
}

function Waveform({ peaks, channel, range }: { peaks: Peaks; channel: Channel; range: TimeRange }) {
  const indexAt = (bar: number) => (range.fromMs + (bar * range.lengthMs) / BARS) / peaks.step_ms;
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

function Ruler({ range }: { range: TimeRange }) {
  const stepMs = 1000 * (TICK_STEPS_SEC.find((step) => range.lengthMs / (step * 1000) <= MAX_TICKS) ?? 3600);
  const first = Math.ceil(range.fromMs / stepMs);
  const ticks = Array.from({ length: MAX_TICKS + 1 }, (_, index) => (first + index) * stepMs);
  return (
    <div className="pieces ruler">
      {ticks.map((ms) => (
        <span key={ms} style={{ left: leftOf(ms, range) }}>
          {clock(ms)}
        </span>
      ))}
    </div>
  );
}

interface TracksProps extends TimeRange {
  call: CallDetail;
  peaks: Peaks | undefined;
  source: 'live' | 'backup';
}

/** The visits, then each side's sound and words. They are drawn again only when the range moves. */
export const Tracks = memo(function Tracks({ call, peaks, source, ...range }: TracksProps) {
  const visits = call.visits.map(({ entered_ms, left_ms, visit_id, kind }) => ({
    ...{ start: entered_ms, end: left_ms ?? Number.POSITIVE_INFINITY },
    ...{ text: visit_id, className: `kind-${kind}` },
  }));
  const keys = call.rows.filter(({ trigger, at_ms }) => {
    const onScreen = at_ms >= range.fromMs && at_ms <= range.fromMs + range.lengthMs;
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
      <Segments segments={visits} range={range} className="states" />
      {(['caller', 'riff'] as const).map((channel) => (
        <div key={channel} className={`track ${channel}`}>
          {peaks && <Waveform peaks={peaks} channel={channel} range={range} />}
          <Segments segments={wordsOf(channel)} range={range} className="said" />
          {channel === 'caller' &&
            keys.map(({ index, at_ms, trigger }) => (
              <kbd key={index} style={{ left: leftOf(at_ms, range) }}>
                {trigger.heard?.slice(0, 1)}
              </kbd>
            ))}
        </div>
      ))}
      <Ruler range={range} />
    </>
  );
});

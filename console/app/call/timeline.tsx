import { Pause, Play, StepBack, StepForward, ZoomIn, ZoomOut } from 'lucide-react';
import { type PointerEvent, useState } from 'react';
import type { CallDetail, Peaks } from '../../api/types.js';
import { Button } from '../ui/button.js';
import { clock } from '../ui/format.js';
import { useTask } from '../ui/forms.js';
import { Badge } from '../ui/layout.js';
import { useKeys } from '../ui/use-keys.js';
import { leftOf, type TimeRange, Tracks } from './tracks.js';
import type { Cursor } from './use-cursor.js';

const FIRST_RANGE_MS = 90_000;
const SHORTEST_RANGE_MS = 5_000;
const SCRUB_STEP_MS = 100;

/** The range stays put until the cursor leaves it, and then turns like a page. */
function useTimeRange({ ms, endMs }: Cursor) {
  const [wantedMs, setWantedMs] = useState(FIRST_RANGE_MS);
  const [pageMs, setPageMs] = useState(0);
  const lengthMs = Math.max(1, Math.min(wantedMs, endMs));
  const turned = ms < pageMs || ms > pageMs + lengthMs ? ms - lengthMs / 5 : pageMs;
  const fromMs = Math.max(0, Math.min(turned, endMs - lengthMs));
  if (fromMs !== pageMs) setPageMs(fromMs);
  const zoom = (factor: number) => setWantedMs(Math.max(SHORTEST_RANGE_MS, lengthMs * factor));
  return { range: { fromMs, lengthMs } satisfies TimeRange, zoom };
}

function recordingNote({ call, archived }: CallDetail): string | undefined {
  const { on, tracks } = call.recording;
  if (call.simulated) return 'Simulated, so no audio';
  if (!archived) return 'Audio comes when the call ends';
  if (!tracks) return on ? 'No audio was kept' : 'Recording was off';
  return Object.values(tracks).includes('unverified') ? 'Audio timing unverified' : undefined;
}

interface TimelineProps {
  call: CallDetail;
  cursor: Cursor;
}

function PlaybackControls({ call, cursor, toggle, busy }: TimelineProps & { toggle(): void; busy: boolean }) {
  const { ms, endMs, row, playing } = cursor;
  const [icon, label] = playing ? [Pause, 'Pause'] : [Play, busy ? 'Loading' : 'Play'];
  const whole = { fromMs: 0, lengthMs: Math.max(1, endMs) };
  return (
    <>
      <Button icon={icon} label={label} className="primary play" aria-busy={busy} title="Space" onClick={toggle} />
      <Button icon={StepBack} aria-label="Step back" title="Step back (←)" onClick={() => cursor.toRow(row - 1)} />
      <Button icon={StepForward} label="Step" title="Step forward (→)" onClick={() => cursor.toRow(row + 1)} />
      <time data-testid="cursor">
        {clock(ms, true)} <span className="muted">/ {clock(endMs)}</span>
      </time>
      <div className="scrubber">
        <input
          type="range"
          aria-label="Position in the call"
          aria-valuetext={clock(ms, true)}
          max={Math.ceil(endMs / SCRUB_STEP_MS)}
          value={Math.ceil(ms / SCRUB_STEP_MS)}
          onChange={(event) => cursor.seek(event.target.valueAsNumber * SCRUB_STEP_MS)}
        />
        {[...new Set(call.diagnoses.map(({ at_ms }) => at_ms))].map((at) => (
          <i key={at} style={{ left: leftOf(at, whole) }} />
        ))}
      </div>
    </>
  );
}

export function Timeline({ call, peaks, cursor }: TimelineProps & { peaks: Peaks | undefined }) {
  const { range, zoom } = useTimeRange(cursor);
  const [source, setSource] = useState<'live' | 'backup'>('live');
  const { busy, run, failure } = useTask();
  const toggle = () => void (busy || run(cursor.toggle));
  const backup = call.call.backup_transcript;
  const note = recordingNote(call);

  useKeys((key, target) => {
    const inTrace = Boolean(target?.closest('.trace'));
    const sideways = !target?.closest('input');
    if (key === ' ' && (inTrace || !target?.closest('button, summary'))) toggle();
    else if ((key === 'ArrowRight' && sideways) || (key === 'ArrowDown' && inTrace)) cursor.toRow(cursor.row + 1);
    else if ((key === 'ArrowLeft' && sideways) || (key === 'ArrowUp' && inTrace)) cursor.toRow(cursor.row - 1);
    else return false;
    return true;
  });

  function drag({ buttons, clientX, currentTarget }: PointerEvent<HTMLElement>): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    if (buttons === 1) cursor.seek(range.fromMs + (range.lengthMs * (clientX - left)) / width);
  }

  return (
    <section className="card timeline" aria-label="Timeline">
      <div className="row">
        <PlaybackControls call={call} cursor={cursor} toggle={toggle} busy={busy} />
        {note && <Badge>{note}</Badge>}
        {backup && (
          <select
            aria-label="Transcript"
            title={backup.error}
            onChange={({ target }) => setSource(target.value === 'backup' ? 'backup' : 'live')}
          >
            <option value="live">Live transcript</option>
            <option value="backup" disabled={backup.status !== 'complete'}>
              Backup{backup.status === 'complete' ? ' transcript' : ` (${backup.status})`}
            </option>
          </select>
        )}
        <Button icon={ZoomOut} className="quiet" aria-label="Show more time" onClick={() => zoom(2)} />
        <Button icon={ZoomIn} className="quiet" aria-label="Show less time" onClick={() => zoom(0.5)} />
      </div>
      {failure}
      <div className={`lanes${peaks ? '' : ' soundless'}`}>
        <div className="lane-names" aria-hidden>
          <span>State</span>
          <span>Caller</span>
          <span>Riff</span>
        </div>
        <div className="tracks" onPointerDown={drag} onPointerMove={drag}>
          <Tracks call={call} peaks={peaks} source={source} {...range} />
          <div className="playhead" style={{ left: leftOf(cursor.ms, range) }} />
        </div>
      </div>
    </section>
  );
}

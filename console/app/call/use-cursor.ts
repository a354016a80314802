import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { CallDetail } from '../../api/types.js';
import { useHost } from '../host.js';

/** Several rows can share a moment, so a place may name its row too. */
interface Place {
  ms: number;
  row?: number;
}

export type Cursor = ReturnType<typeof useCursor>;

/** The recording, fetched on first use: half an hour is 58 MB, which opening a call must not wait for. */
function useRecording(path: string | undefined) {
  const host = useHost();
  const element = useRef<HTMLAudioElement>(null);
  useEffect(
    () => () => {
      element.current?.pause();
      URL.revokeObjectURL(element.current?.src ?? '');
    },
    [],
  );
  async function load(): Promise<void> {
    if (path !== undefined) element.current ??= new Audio(URL.createObjectURL(await host.audio(path)));
  }
  return { element, load };
}

/**
 * The one place in a call that every view shows. It follows a call that is still going until someone moves it.
 * Playing runs it on the recording's clock, or on the wall's where there is no audio.
 */
export function useCursor({ rows, call, archived }: CallDetail, recordingPath: string | undefined) {
  const endMs = Math.max(call.duration_sec * 1000, rows.at(-1)?.at_ms ?? 0);
  const [place, setPlace] = useState<Place | 'end'>(archived ? { ms: rows[0]?.at_ms ?? 0, row: 0 } : 'end');
  const [playing, setPlaying] = useState(false);
  const { element: audio, load } = useRecording(recordingPath);
  const ms = place === 'end' ? endMs : Math.min(place.ms, endMs);
  const named = place === 'end' ? undefined : place.row;
  const row = Math.max(0, named ?? rows.findLastIndex(({ at_ms }) => at_ms <= ms));

  const move = useCallback(
    (to: Place | 'end') => {
      setPlace(to);
      if (audio.current && to !== 'end') audio.current.currentTime = to.ms / 1000;
    },
    [audio],
  );

  const advance = useEffectEvent((elapsedMs: number) => {
    const now = audio.current ? audio.current.currentTime * 1000 : ms + elapsedMs;
    const over = now >= endMs || audio.current?.ended;
    setPlace(over ? 'end' : { ms: now });
    if (over) setPlaying(false);
  });

  useEffect(() => {
    if (!playing) return;
    let before = performance.now();
    let frame = requestAnimationFrame(function tick() {
      const now = performance.now();
      advance(now - before);
      before = now;
      frame = requestAnimationFrame(tick);
    });
    return () => {
      cancelAnimationFrame(frame);
      audio.current?.pause();
    };
  }, [playing, audio]);

  const toRow = useCallback(
    (index: number) => {
      const target = rows[index];
      if (target) move(target === rows.at(-1) && !archived ? 'end' : { ms: target.at_ms, row: index });
    },
    [rows, archived, move],
  );

  async function toggle(): Promise<void> {
    if (playing) return setPlaying(false);
    await load();
    move({ ms: ms >= endMs ? 0 : ms });
    await audio.current?.play();
    setPlaying(true);
  }

  const seek = (to: number) => move(to >= endMs ? 'end' : { ms: Math.max(0, to) });
  return { ms, endMs, row, playing, toggle, seek, toRow };
}

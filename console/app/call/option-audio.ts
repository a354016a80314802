import { useEffect, useRef, useState } from 'react';
import type { OptionRow } from '../../api/types.js';
import { query } from '../api.js';
import { useHost } from '../host.js';
import { useTask } from '../ui/forms.js';
import type { Tone } from '../ui/layout.js';

const FRESHNESS_TONES = { fresh: 'good', stale: 'warn', unavailable: 'bad' } as const;

/** One word for how ready an option's audio is. */
export function audioState({ audio, content }: OptionRow): { label: string; tone: Tone } {
  if (content && content.freshness !== 'fresh') {
    return { label: content.freshness, tone: FRESHNESS_TONES[content.freshness] };
  }
  if (audio === 'live') return { label: 'rendered live', tone: 'accent' };
  if (audio === 'missing') return { label: 'missing', tone: 'bad' };
  return audio === 'none' ? { label: 'silent', tone: 'plain' } : { label: 'fresh', tone: 'good' };
}

export const spokenText = ({ sentences }: OptionRow): string => sentences.map(({ text }) => text).join(' ');

const idOf = ({ state, option }: OptionRow) => `${state}/${option}`;

/** Plays what an option leads to, one at a time. `source` is the API path of the call or the flow. */
export function usePreview(source: string) {
  const host = useHost();
  const [playing, setPlaying] = useState<string>();
  const { run, failure } = useTask();
  const current = useRef<HTMLAudioElement>(null);

  function stop(): void {
    current.current?.pause();
    URL.revokeObjectURL(current.current?.src ?? '');
    current.current = null;
    setPlaying(undefined);
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: it reads only a ref.
  useEffect(() => stop, []);

  async function play(row: OptionRow): Promise<void> {
    const audio = new Audio();
    current.current = audio;
    const blob = await host.audio(`${source}/options/audio${query({ state: row.state, option: row.option })}`);
    if (current.current !== audio) return;
    Object.assign(audio, { src: URL.createObjectURL(blob), onended: stop });
    setPlaying(idOf(row));
    await audio.play().catch(stop);
  }

  const isPlaying = (row: OptionRow) => playing === idOf(row);
  const canPlay = (row: OptionRow) => !host.offline && row.audio !== 'none';
  function toggle(row: OptionRow): void {
    stop();
    if (!isPlaying(row) && canPlay(row)) run(() => play(row));
  }
  return { toggle, isPlaying, canPlay, failure };
}

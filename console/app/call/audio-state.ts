import type { OptionRow } from '../../api/types.js';
import type { Tone } from '../ui/layout.js';

export const FRESHNESS_TONES = { fresh: 'good', stale: 'warn', unavailable: 'bad' } as const;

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

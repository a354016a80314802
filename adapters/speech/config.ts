import { z } from 'zod';

/** The voices built into Flite that are clear enough for a phone line. */
export const OFFLINE_VOICES = ['rms', 'awb', 'slt', 'kal16'] as const;
export type OfflineVoice = (typeof OFFLINE_VOICES)[number];

/** `auto` means Gemini when there is a key for it. */
const engine = z.enum(['auto', 'offline', 'gemini']).default('auto');

/** `speech` in riff.yaml. */
export const speechSettings = z
  .strictObject({
    voice: engine,
    recogniser: engine,
    offline_voice: z.enum(OFFLINE_VOICES).default('rms'),
    gemini_voice: z.string().min(1).default('Kore'),
    /** How Gemini should sound, such as "calm and friendly". */
    style: z.string().min(1).optional(),
    /** Each holds its own copy of the models. */
    recogniser_threads: z.int().min(1).max(64).default(1),
    /** A minute of speech takes about 1 MB. */
    clip_memory_mb: z.number().positive().default(128),
  })
  .prefault({});

export type SpeechSettings = z.infer<typeof speechSettings>;

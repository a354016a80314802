import { z } from 'zod';

/** The voices built into Flite that are clear enough for a phone line. */
const OFFLINE_VOICES = ['rms', 'awb', 'slt', 'kal16'] as const;
export type OfflineVoice = (typeof OFFLINE_VOICES)[number];

export type SpeechJob = 'voice' | 'recogniser';

type Offer = { name: string; speechConfigShape?: z.ZodRawShape } & Partial<Record<SpeechJob, unknown>>;

/** `speech` in riff.yaml. */
export function speechConfig(apis: Offer[]) {
  /** `auto` means a hosted engine when there is a key for it. */
  const engine = (job: SpeechJob) =>
    z.enum(['auto', 'offline', ...apis.flatMap((api) => (api[job] ? api.name.toLowerCase() : []))]).default('auto');
  const theirKeys: object = Object.fromEntries(apis.flatMap((api) => Object.entries(api.speechConfigShape ?? {})));
  return z
    .strictObject({
      ...theirKeys,
      voice: engine('voice'),
      recogniser: engine('recogniser'),
      offline_voice: z.enum(OFFLINE_VOICES).default('rms'),
      /** How a hosted voice should sound, such as "calm and friendly". */
      style: z.string().min(1).optional(),
      /** Each holds its own copy of the models. */
      recogniser_threads: z.int().min(1).max(64).default(1),
      /** A minute of speech takes about 1 MB. */
      clip_memory_mb: z.number().positive().default(128),
    })
    .prefault({});
}

export type SpeechSettings = z.infer<ReturnType<typeof speechConfig>>;

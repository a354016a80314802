import { GEMINI_LANGUAGE_MODEL, gemini } from '../adapters/gemini/api.js';
import { modelsConfigShape } from '../adapters/models/config.js';
import { openAi } from '../adapters/openai/api.js';
import { speechConfig } from '../adapters/speech/config.js';
import type { SpeechApi, SpeechSetup } from '../adapters/speech/hosted.js';

/** Every hosted voice, recogniser and language model. Where speech is `auto`, the first to offer the job is used. */
export const MODEL_APIS: SpeechApi[] = [gemini, openAi];

/** Their keys in riff.yaml. */
export const modelApisConfigShape = { ...modelsConfigShape(GEMINI_LANGUAGE_MODEL), speech: speechConfig(MODEL_APIS) };

export const modelSetup = (settings: SpeechSetup['settings'], env: NodeJS.ProcessEnv): SpeechSetup => ({
  apis: MODEL_APIS,
  settings,
  env,
});

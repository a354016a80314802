export * from './adapters/tools/public-api.js';
export { type Replayed, type ReplayOptions, replayHistory } from './postflow/replay/replay-history.js';

export type { Json, JsonObject } from './engine/json.js';

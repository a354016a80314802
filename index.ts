export { sql } from 'kysely';
export { z } from 'zod';
export { type Database, defineTopic, type Migration, type Topic } from './adapters/database/topic.js';
export {
  type Backend,
  defineBackend,
  defineTool,
  type Tool,
  type ToolContext,
  ToolError,
} from './adapters/tools/define.js';
export {
  type Adapter,
  type AdapterContext,
  defineAdapter,
  type OpenAdapter,
} from './adapters/tools/scenario-adapter.js';
export { readSpreadsheet, type SpreadsheetRow } from './adapters/tools/spreadsheet.js';
export type { Json, JsonObject } from './engine/json.js';
export { localTime } from './engine/time/local-time.js';
export { normalNumber } from './engine/tools/phone-number.js';
export { type Replayed, type ReplayOptions, replayHistory } from './postflow/replay/replay-history.js';

// What a flow's modules and a scenario's adapter get from `riff-voice`.
export { sql } from 'kysely';
export { z } from 'zod';
export type { Json, JsonObject } from '../../engine/json.js';
export { localTime } from '../../engine/time/local-time.js';
export { normalNumber } from '../../engine/tools/phone-number.js';
export { type Database, defineTopic, type Migration, type Topic } from '../database/topic.js';
export {
  type Backend,
  defineBackend,
  defineTool,
  type Tool,
  type ToolContext,
  ToolError,
} from './define.js';
export {
  type Adapter,
  type AdapterContext,
  defineAdapter,
  type OpenAdapter,
} from './scenario-adapter.js';
export { readSpreadsheet, type SpreadsheetRow } from './spreadsheet.js';

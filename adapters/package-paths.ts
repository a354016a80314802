import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// The package finds itself by name, which gives one answer from source, from dist/ and from node_modules/.
const root = dirname(createRequire(import.meta.url).resolve('riff-voice/package.json'));

/** A file that ships with Riff, such as `dist/workflow-bundle.js`. */
export const packagePath = (...parts: string[]): string => join(root, ...parts);

// The packages that hold these models cannot be installed by users (one has a broken dependency, and both bring
// browser code that Riff never runs), so they are development dependencies and their files ship in dist/models/.
import { copyFileSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dist, root } from './build/files.mjs';

const MOONSHINE = 'node_modules/@moonshine-ai/moonshine-js';
const FILES = {
  'moonshine/encoder.onnx': `${MOONSHINE}/dist/model/tiny/quantized/encoder_model.onnx`,
  'moonshine/decoder.onnx': `${MOONSHINE}/dist/model/tiny/quantized/decoder_model_merged.onnx`,
  'moonshine/LICENSE': `${MOONSHINE}/LICENSE`,
  'silero/vad.onnx': 'node_modules/@ricky0123/vad-web/dist/silero_vad_v5.onnx',
  // That package ships the model without its licence.
  'silero/LICENSE': 'scripts/licences/silero-vad.txt',
};

for (const [name, source] of Object.entries(FILES)) {
  const from = join(root, source);
  const to = join(dist, 'models', name);
  const original = statSync(from);
  const copy = statSync(to, { throwIfNoEntry: false });
  if (copy?.size === original.size && copy.mtimeMs >= original.mtimeMs) continue;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
}

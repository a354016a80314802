import { readFile } from 'node:fs/promises';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { packagePath } from '../../package-paths.js';

// Each speech thread is one core's work. More threads inside it would compete with the gateway's own.
env.wasm.numThreads = 1;
env.logLevel = 'error';

/** `name` is a path under `dist/models/`. */
export async function loadModel(name: string): Promise<InferenceSession> {
  const path = packagePath('dist/models', name);
  const bytes = await readFile(path).catch(() => {
    throw new Error(`${path} is missing. In a checkout, run \`npm run build\`.`);
  });
  // This lets the decoder's largest weights be unpacked once and not for every token, which saves a third of its time.
  const extra = { session: { disable_quant_qdq: '1' } };
  return InferenceSession.create(bytes, { logSeverityLevel: 3, extra });
}

export function floatsOf(tensor: Tensor | undefined): Float32Array {
  if (!(tensor?.data instanceof Float32Array)) throw new Error('A speech model gave output of the wrong type.');
  return tensor.data;
}

export const floatTensor = (data: Float32Array, ...shape: number[]): Tensor => new Tensor('float32', data, shape);

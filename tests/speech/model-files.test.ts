import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fetchModel } from '../../scripts/build/models.mjs';

test("the build takes a model's files only from a tarball with the right hash, and only once", () => {
  const folder = mkdtempSync(join(tmpdir(), 'riff-model-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'package'));
  writeFileSync(join(folder, 'package/package.json'), '{ "name": "model", "version": "1.0.0" }');
  writeFileSync(join(folder, 'package/weights.bin'), 'weights');
  execFileSync('tar', ['-czf', 'model.tgz', 'package'], { cwd: folder });
  const [spec, target] = [join(folder, 'model.tgz'), join(folder, 'models')];
  const integrity = `sha512-${createHash('sha512').update(readFileSync(spec)).digest('base64')}`;
  const model = { spec, integrity, files: { 'model.onnx': 'weights.bin' } };

  expect(() => fetchModel({ ...model, integrity: 'sha512-another' }, target)).toThrow('not sha512-another');
  expect(existsSync(target)).toBe(false);
  fetchModel(model, target);
  rmSync(spec);
  fetchModel(model, target);
  expect(readFileSync(join(target, 'model.onnx'), 'utf8')).toBe('weights');
});

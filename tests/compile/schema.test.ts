import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { flowSchema, nameSchema, stateSchemas } from '../../engine/compile/schema.js';
import { findFlows } from '../../preflow/flow-files.js';

const whole = flowSchema.extend({ states: z.record(nameSchema, z.union(Object.values(stateSchemas))) });
const generated = z.toJSONSchema(whole.meta({ title: 'Riff flow' }), { target: 'draft-7' });

test('flow.schema.json is current; `npx vitest run tests/compile/schema.test.ts -u` rewrites it', async () => {
  await expect(`${JSON.stringify(generated, null, 2)}\n`).toMatchFileSnapshot('../../flow.schema.json');
});

test('an editor accepts the example flows by it, and refuses an unknown key', () => {
  const editor = z.fromJSONSchema(generated);
  const flows = findFlows('flows')
    .map((file) => parse(readFileSync(file, 'utf8'), { merge: true }))
    .filter((flow) => flow.riff);
  expect(flows.length).toBeGreaterThan(0);
  for (const flow of flows) expect(editor.safeParse(flow).error).toBeUndefined();
  expect(editor.safeParse({ ...flows[0], colour: 'red' }).success).toBe(false);
});

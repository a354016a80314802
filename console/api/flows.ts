import { Router } from 'express';
import { releaseStore } from '../../adapters/database/releases.js';
import type { Catalog, FlowListing } from '../../preflow/catalog.js';
import { modelsInUse } from '../../preflow/models-in-use.js';
import { drawable } from './call-detail.js';
import type { ConsoleDependencies } from './dependencies.js';
import { found } from './errors.js';
import { optionRoutes } from './options.js';
import type { FlowDetail, FlowList, FlowSummary } from './types.js';

export function listedFlow(catalog: Catalog, name: string): FlowListing {
  const listed = catalog.flows().find((flow) => flow.name === name);
  return found(listed, 'flow');
}

export function flowRoutes({ catalog, clips, models, database }: ConsoleDependencies): Router {
  const releases = releaseStore(database);

  function summary({ name, source, canary, problems, plan }: FlowListing): FlowSummary {
    const needs = [...new Set(modelsInUse(plan).flatMap(({ model }) => models.needs(model) ?? []))];
    const states = Object.keys(plan.states).length;
    return { name, version: plan.version, source, canary, states, needs_caller: plan.needsCaller, needs, problems };
  }

  return Router()
    .get('/flows', (_request, response) => {
      response.json({ flows: catalog.flows().map(summary) } satisfies FlowList);
    })
    .get('/flows/:name', async ({ params: { name } }, response) => {
      const flow = listedFlow(catalog, name);
      const plan = drawable(flow.plan);
      response.json({ ...summary(flow), plan, releases: await releases.history(name) } satisfies FlowDetail);
    })
    .use(optionRoutes('/flows', clips, async (name) => ({ flow: listedFlow(catalog, name), at: Date.now() })));
}

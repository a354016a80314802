import elkApi, { type ELK, type ElkNode, type ElkPoint } from 'elkjs/lib/elk-api.js';
import type { Diagram, DiagramEdge, DiagramNode } from './diagram.js';

interface Box extends ElkPoint {
  width: number;
  height: number;
}

export type PlacedNode = DiagramNode & Box;
export type PlacedEdge = DiagramEdge & { path: string; caption: Box & { text: string } };

export interface Layout {
  width: number;
  height: number;
  nodes: PlacedNode[];
  edges: PlacedEdge[];
}

const NODE = { width: 140, height: 48 };
const CORNER_RADIUS = 10;

const OPTIONS = {
  'elk.algorithm': 'layered',
  'elk.direction': 'DOWN',
  'elk.padding': '[top=16,left=16,bottom=16,right=16]',
  'elk.spacing.nodeNode': '16',
  'elk.spacing.edgeNode': '10',
  'elk.spacing.edgeEdge': '10',
  'elk.layered.spacing.nodeNodeBetweenLayers': '24',
  'elk.layered.spacing.edgeNodeBetweenLayers': '14',
  'elk.layered.cycleBreaking.strategy': 'DEPTH_FIRST',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
};

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).trimEnd()}…` : text;

function toward(from: ElkPoint, to: ElkPoint): string {
  const distance = Math.hypot(to.x - from.x, to.y - from.y);
  const share = distance === 0 ? 0 : Math.min(0.5, CORNER_RADIUS / distance);
  return `${from.x + (to.x - from.x) * share},${from.y + (to.y - from.y) * share}`;
}

function roundedPath(points: ElkPoint[]): string {
  const segments = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${point.x},${point.y}`;
    return `L${toward(point, before)}Q${point.x},${point.y} ${toward(point, after)}`;
  });
  return segments.join('');
}

const boxOf = ({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box> = {}): Box => ({ x, y, width, height });

function elkGraph({ nodes, edges }: Diagram): ElkNode {
  return {
    id: '',
    layoutOptions: OPTIONS,
    children: nodes.map(({ id }) => ({ id, ...NODE })),
    edges: edges.map(({ id, from, to, label }) => {
      const text = shorten(label, 22);
      const size = { width: text.length * 5.8 + 14, height: 18 };
      const labels = text ? [{ text, ...size, layoutOptions: { 'elk.edgeLabels.inline': 'true' } }] : [];
      return { id, sources: [from], targets: [to], labels };
    }),
  };
}

let elk: ELK | undefined;

/** Runs in a worker, which is started once: a large flow takes seconds. */
export async function layOut(diagram: Diagram, startWorker: () => Worker): Promise<Layout> {
  elk ??= new elkApi.default({ workerFactory: startWorker });
  const placed: ElkNode = await elk.layout(elkGraph(diagram));
  return {
    ...boxOf(placed),
    nodes: diagram.nodes.map((node, index) => ({ ...node, ...boxOf(placed.children?.[index]) })),
    edges: diagram.edges.map((edge, index) => {
      const { sections = [], labels = [] } = placed.edges?.[index] ?? {};
      const points = sections.flatMap((part) => [part.startPoint, ...(part.bendPoints ?? []), part.endPoint]);
      return { ...edge, path: roundedPath(points), caption: { ...boxOf(labels[0]), text: labels[0]?.text ?? '' } };
    }),
  };
}

import { FoldVertical, Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { type PointerEvent, type RefObject, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import useSWRImmutable from 'swr/immutable';
import type { Plan } from '../../../engine/plan/plan.js';
import type { OptionRow } from '../../api/types.js';
import { useHost } from '../host.js';
import { Button } from '../ui/button.js';
import { Card } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { type Diagram, diagramOf, edgeId } from './diagram.js';
import { type Layout, layOut, type PlacedEdge } from './layout.js';
import { Legend, Node } from './node.js';

/** Smaller than this the names cannot be read, so a large flow scrolls instead. */
const READABLE_SCALE = 0.7;
const ZOOM_STEP = 1.25;

export interface GraphProps {
  plan: Plan;
  /** The states entered so far, in order. */
  path: string[];
  current: string | undefined;
  /** What reused states hold now. */
  showing?: ReadonlyMap<string, string>;
  faulty?: string[];
  /** Where the key being pointed at in the keypad leads. */
  pointed?: OptionRow | undefined;
  onSelect(state: string): void;
}

function walk(diagram: Diagram, path: string[]) {
  const visits = new Map<string, number>();
  const taken = new Set<string>();
  let previous: string | undefined;
  for (const state of path) {
    const node = diagram.nodeOf(state);
    if (!node || (node === previous && node !== state)) continue;
    visits.set(node, (visits.get(node) ?? 0) + 1);
    if (previous) taken.add(edgeId(previous, node));
    previous = node;
  }
  return { visits, taken };
}

function Edge({ edge, lit }: { edge: PlacedEdge; lit: string }) {
  const { text, ...box } = edge.caption;
  return (
    <g className={`edge ${edge.aside ? 'aside' : ''} ${lit}`}>
      <title>{edge.label}</title>
      <path d={edge.path} markerEnd={`url(#arrow${lit && '-lit'})`} />
      {text && <rect {...box} rx={5} />}
      {text && (
        <text x={box.x + box.width / 2} y={box.y + 13}>
          {text}
        </text>
      )}
    </g>
  );
}

/** An element's outer size, which its own scroll bars do not change. */
function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const observer = new ResizeObserver(() => setSize({ width: target.offsetWidth, height: target.offsetHeight }));
    observer.observe(target, { box: 'border-box' });
    return () => observer.disconnect();
  }, [element]);
  return size;
}

function pan({ buttons, pointerType, currentTarget, movementX, movementY }: PointerEvent<HTMLElement>): void {
  if (buttons === 1 && pointerType === 'mouse') currentTarget.scrollBy(-movementX, -movementY);
}

interface DrawingProps extends GraphProps {
  diagram: Diagram;
  layout: Layout;
  zoom: number | 'fit';
  onUnfold(subflow: string): void;
}

function Drawing({ diagram, layout, zoom, path, current, showing, faulty, pointed, onSelect, onUnfold }: DrawingProps) {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const fit = Math.min(1.1, (size.width - 2) / layout.width, (size.height - 2) / layout.height);
  const scale = Math.max(0, zoom === 'fit' ? fit : Math.max(READABLE_SCALE, fit) * zoom);
  const { visits, taken } = useMemo(() => walk(diagram, path), [diagram, path]);
  const here = layout.nodes.find(({ id }) => id === diagram.nodeOf(current ?? ''));
  const aimed = pointed && edgeId(diagram.nodeOf(pointed.state) ?? '', diagram.nodeOf(pointed.destination) ?? '');
  const faultyNodes = new Set(faulty?.map(diagram.nodeOf));

  useEffect(() => {
    if (!here) return;
    const [x, y] = [(here.x + here.width / 2) * scale, (here.y + here.height / 2) * scale];
    frame.current?.scrollTo({ left: x - size.width / 2, top: y - size.height / 2 });
  }, [here, scale, size]);

  return (
    <div className="graph" ref={frame} onPointerMove={pan}>
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: a title would show as a tooltip over the whole drawing. */}
      <svg viewBox={`0 0 ${layout.width} ${layout.height}`} width={layout.width * scale} height={layout.height * scale}>
        {['arrow', 'arrow-lit'].map((id) => (
          <marker key={id} id={id} markerUnits="userSpaceOnUse" overflow="visible" orient="auto">
            <path d="M-7,-4L1,0L-7,4Z" />
          </marker>
        ))}
        {layout.edges.map((edge) => (
          <Edge key={edge.id} edge={edge} lit={edge.id === aimed ? 'aimed' : taken.has(edge.id) ? 'taken' : ''} />
        ))}
        {layout.nodes.map((node) => (
          <Node
            key={node.id}
            node={node}
            now={showing?.get(node.id)}
            visits={visits.get(node.id) ?? 0}
            current={node === here}
            faulty={faultyNodes.has(node.id)}
            onOpen={() => (node.kind === 'subflow' ? onUnfold : onSelect)(node.id)}
          />
        ))}
      </svg>
    </div>
  );
}

/** The engineer's view of a flow. */
export function Graph(props: GraphProps) {
  const { plan } = props;
  const { startLayoutWorker } = useHost();
  const [unfolded, setUnfolded] = useState<string[]>([]);
  const [zoom, setZoom] = useState<number | 'fit'>(1);
  const drawing = useSWRImmutable(['layout', plan.name, plan.version, plan.start, unfolded], async () => {
    const diagram = diagramOf(plan, new Set(unfolded));
    return { diagram, layout: await layOut(diagram, startLayoutWorker) };
  });
  const zoomBy = (factor: number) => setZoom(Math.min(3, Math.max(0.2, (zoom === 'fit' ? 1 : zoom) * factor)));
  const tools = (
    <>
      {unfolded.length > 0 && (
        <Button icon={FoldVertical} label="Fold subflows" className="quiet" onClick={() => setUnfolded([])} />
      )}
      <Button icon={ZoomOut} className="quiet" aria-label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)} />
      <Button icon={ZoomIn} className="quiet" aria-label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)} />
      <Button icon={Maximize} className="quiet" aria-label="Show the whole flow" onClick={() => setZoom('fit')} />
    </>
  );
  return (
    <Card title="Engineer's view" aside={tools} className="graph-card">
      <Loaded from={drawing} what="the graph">
        {(drawn) => <Drawing {...props} {...drawn} zoom={zoom} onUnfold={(name) => setUnfolded([...unfolded, name])} />}
      </Loaded>
      <Legend />
    </Card>
  );
}

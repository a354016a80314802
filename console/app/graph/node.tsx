import type { DiagramNode } from './diagram.js';
import { type PlacedNode, shorten } from './layout.js';

const box = (w: number, h: number, r: number) =>
  `M${r},0H${w - r}a${r},${r} 0 0 1 ${r},${r}V${h - r}a${r},${r} 0 0 1 -${r},${r}H${r}a${r},${r} 0 0 1 -${r},-${r}V${r}a${r},${r} 0 0 1 ${r},-${r}Z`;

/** A flowchart's usual shapes, so that no kind is told by colour alone. */
const OUTLINES: Record<DiagramNode['kind'], (w: number, h: number) => string> = {
  say: (w, h) => box(w, h, h / 6),
  choose: (w, h) => `M${h / 4},0H${w - h / 4}L${w},${h / 2}L${w - h / 4},${h}H${h / 4}L0,${h / 2}Z`,
  collect: (w, h) => `M${h / 4},0H${w}L${w - h / 4},${h}H0Z`,
  do: (w, h) => `M0,0H${w}V${h}H0ZM${h / 7},0V${h}M${w - h / 7},0V${h}`,
  end: (w, h) => box(w, h, h / 2),
  subflow: (w, h) => `M0,0H${w * 0.3}l6,5H${w}V${h}H0Z`,
};

const LEGEND = ['say', 'choose', 'collect', 'do', 'end'] as const;

export function Legend() {
  return (
    <ul className="legend">
      {LEGEND.map((kind) => (
        <li key={kind} className={`kind-${kind}`}>
          <svg viewBox="-1 -1 24 15" width="24" height="15" aria-hidden>
            <path className="outline" d={OUTLINES[kind](22, 13)} />
          </svg>
          {kind}
        </li>
      ))}
    </ul>
  );
}

interface NodeProps {
  node: PlacedNode;
  /** What it says in this call, in place of its template. */
  now: string | undefined;
  visits: number;
  current: boolean;
  faulty: boolean;
  onOpen(): void;
}

export function Node({ node, now, visits, current, faulty, onOpen }: NodeProps) {
  const { id, kind, x, y, width, height } = node;
  const detail = now ?? node.detail;
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element.
    <g
      className={`node kind-${kind}${visits > 0 ? ' visited' : ''}${faulty ? ' faulty' : ''}`}
      transform={`translate(${x},${y})`}
      role="button"
      tabIndex={0}
      aria-label={`${id}, ${kind}: ${detail}`}
      aria-current={current}
      onClick={onOpen}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' && event.key !== ' ') return;
        event.preventDefault();
        onOpen();
      }}
    >
      <title>{`${id}: ${detail}`}</title>
      <path className="outline" d={OUTLINES[kind](width, height)} />
      <text className="name" x={width / 2} y={21}>
        {shorten(id.length > 17 ? id.replace(/.*\./, '…') : id, 17)}
      </text>
      <text className="detail" x={width / 2} y={36}>
        {shorten(detail, 22)}
      </text>
      {visits > 1 && (
        <g className="visits" transform={`translate(${width - 10},2)`}>
          <rect x={-15} y={-9} width={30} height={18} rx={9} />
          <text y={4}>×{visits}</text>
        </g>
      )}
    </g>
  );
}

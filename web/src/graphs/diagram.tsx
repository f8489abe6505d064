import dagre from "@dagrejs/dagre";
import type { ReactNode } from "react";
import { useCallback, useId, useMemo, useState } from "react";
import { clip } from "../../../src/core/text.ts";
import type { Tone } from "../ui/badge.tsx";
import { Notice } from "../ui/page.tsx";

export interface Box {
  id: string;
  title: string;
  after: string[];
  /** The outcome that it needs from one of those. */
  when?: { id: string; outcome: string };
  footer: ReactNode;
  tone?: Tone;
}

const SIZE = { width: 184, height: 84 };

/** A wide drawing shrinks to fit, but not past where it can be read. Then it scrolls. */
const LEAST_ZOOM = 0.7;

/** Past this, a drawing shows nothing that the list does not. */
const MOST = 150;

const outlines: Record<Tone, string> = {
  plain: "border-edge",
  accent: "border-accent",
  good: "border-good/50",
  warn: "border-warn",
  bad: "border-bad",
};

function layOut(shape: [id: string, after: string[]][]) {
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: "TB",
    ranksep: 44,
    nodesep: 16,
    marginx: 12,
    marginy: 20,
  });
  for (const [id] of shape) graph.setNode(id, { ...SIZE });
  for (const [id, after] of shape)
    for (const earlier of after) if (graph.hasNode(earlier) && earlier !== id) graph.setEdge(earlier, id, {});
  dagre.layout(graph);
  return graph;
}

/** Leaves the foot of one box and enters the head of the next, bending through the points between. */
function curve(points: { x: number; y: number }[]): string {
  return points
    .map(({ x, y }, index) => {
      const from = points[index - 1];
      return from ? `C${from.x} ${(from.y + y) / 2} ${x} ${(from.y + y) / 2} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");
}

export function Drawing({ boxes, onOpen }: { boxes: Box[]; onOpen(id: string): void }) {
  const shape = JSON.stringify(boxes.length > MOST ? [] : boxes.map(({ id, after }) => [id, after]));
  const graph = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const arrow = useId();
  const [room, setRoom] = useState(Infinity);
  const measure = useCallback((frame: HTMLElement) => {
    const observer = new ResizeObserver(() => setRoom(frame.clientWidth));
    observer.observe(frame);
    return () => observer.disconnect();
  }, []);
  if (boxes.length > MOST) return <Notice tone="plain">A graph of more than {MOST} tasks is listed, not drawn.</Notice>;
  const { width = 0, height } = graph.graph();
  const zoom = Math.min(Math.max((room - 1) / width, LEAST_ZOOM), 1);
  return (
    <section
      ref={measure}
      aria-label="Drawing"
      className="max-h-[70dvh] min-w-0 grow overflow-auto rounded-lg border bg-side"
      style={{ flexBasis: width + 2 }}
    >
      <div className="relative mx-auto" style={{ width, height, zoom }}>
        <svg aria-hidden width={width} height={height} className="absolute text-muted">
          <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" orient="90">
            <path d="M0 0 8 4 0 8z" fill="currentColor" />
          </marker>
          {graph.edges().map(({ v, w }) => {
            const [from, to] = [graph.node(v), graph.node(w)];
            const { when } = boxes.find(({ id }) => id === w) ?? {};
            const between = graph.edge(v, w).points.slice(1, -1);
            const points = [
              { x: from.x, y: from.y + SIZE.height / 2 },
              ...(between.length > 1 ? between.slice(1, -1) : []),
              { x: to.x, y: to.y - SIZE.height / 2 },
            ];
            return (
              <g key={`${v} ${w}`}>
                <path
                  d={curve(points)}
                  fill="none"
                  stroke="currentColor"
                  strokeOpacity={0.6}
                  strokeDasharray={when?.id === v ? "4 3" : undefined}
                  markerEnd={`url(#${arrow})`}
                />
                {when?.id === v && (
                  <text x={to.x - 10} y={to.y - SIZE.height / 2 - 8} textAnchor="end" className="fill-muted text-xs">
                    if {clip(when.outcome, 14)}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
        {boxes.map(({ id, title, footer, tone = "plain" }) => (
          <button
            key={id}
            type="button"
            onClick={() => onOpen(id)}
            className={`card absolute flex flex-col justify-between px-3 py-2.5 text-left hover:shadow-md ${outlines[tone]}`}
            style={{ ...SIZE, left: graph.node(id).x - SIZE.width / 2, top: graph.node(id).y - SIZE.height / 2 }}
          >
            <span className="line-clamp-2 font-medium leading-4.5">{title}</span>
            <span className="meta flex items-center justify-between gap-2 whitespace-nowrap">{footer}</span>
          </button>
        ))}
      </div>
    </section>
  );
}

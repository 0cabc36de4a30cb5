/** What a reader needs to know about a stage, but does not judge. */

import { Fragment } from "react";
import type { Schemas } from "../../api/client";

const [WIDTH, HEIGHT] = [96, 20];

interface Props {
  stages: readonly Schemas["Stage"][];
  at: number;
}

export function StageNote({ stages, at }: Props) {
  const { note, differential = {} } = stages[at] ?? {};
  return (
    <>
      {note && <p className="stage-note">{note}</p>}
      {Object.keys(differential).length > 0 && <Differential stages={stages} at={at} />}
    </>
  );
}

/** Each diagnosis's probability over the turns so far. One that has just been dropped is still listed. */
function Differential({ stages, at }: Props) {
  const turns = stages.slice(0, at + 1).map(({ differential }) => new Map(Object.entries(differential)));
  const names = new Set(
    turns
      .slice(-2)
      .reverse()
      .flatMap((turn) => [...turn.keys()]),
  );
  return (
    <figure className="differential" aria-label="How the differential moved">
      {[...names].map((name) => {
        const path = turns.map((turn) => Math.round(100 * (turn.get(name) ?? 0)));
        const [now = 0, before = now] = [...path].reverse();
        const points = path.map((share, turn) => [
          (turn * WIDTH) / Math.max(1, stages.length - 1),
          HEIGHT * (1 - Math.min(share, 100) / 100),
        ]);
        const [x, y] = points.at(-1) ?? [];
        return (
          <Fragment key={name}>
            <span className={now ? undefined : "dim"}>{name}</span>
            <svg width={WIDTH} height={HEIGHT} role="img" aria-label={`${path.join("%, ")}%`}>
              <polygon points={`0,${HEIGHT} ${points.join(" ")} ${x},${HEIGHT}`} />
              <polyline points={points.join(" ")} />
              <circle cx={x} cy={y} r={2.5} />
            </svg>
            <b>{now}%</b>
            <small className="dim">
              {now !== before && `${now > before ? "▲" : "▼"} ${Math.abs(now - before)}`}
            </small>
          </Fragment>
        );
      })}
    </figure>
  );
}
